// Faults and messages for the host. `runtime/core/status.cpp` reads them.

struct PtxMessage {
  // 0 for vprintf; for a failed assertion, 1.
  uint kind;
  uint addressSize;
  // The format and the arguments of vprintf; the text, file and function of an assertion.
  uint64_t pointers[3];
  // A copy of arguments that are in local memory; the line, block and thread of an assertion.
  uint words[64];
};

layout(buffer_reference, std430) coherent buffer PtxStatus {
  uint fault;
  uint messageCount;
  // The last takes those that do not fit.
  PtxMessage messages[8193];
};

void ptxReportFault(uint fault) { PtxStatus(ptxStatus).fault = fault; }

const uint ptxFaultTrap = 1u;

const uint ptxFaultSurfaceOutOfRange = 2u;

const uint ptxFaultAssertion = 3u;

const uint ptxFaultStackOverflow = 4u;

const uint ptxFaultBadFunctionPointer = 5u;

const uint ptxFaultDeadlock = 6u;

const uint ptxFaultStrayPointer = 7u;

uint ptxBeginMessage(uint kind, uint addressSize, uint64_t first, uint64_t second, uint64_t third) {
  PtxStatus status = PtxStatus(ptxStatus);
  uint index = min(atomicAdd(status.messageCount, 1u), 8192u);
  status.messages[index].kind = kind;
  status.messages[index].addressSize = addressSize;
  status.messages[index].pointers[0] = first;
  status.messages[index].pointers[1] = second;
  status.messages[index].pointers[2] = third;
  return index;
}

void ptxSetMessageWord(uint message, uint index, uint word) {
  PtxStatus(ptxStatus).messages[message].words[index] = word;
}

layout(buffer_reference, buffer_reference_align = 4) readonly buffer PtxLetters { uint four; };

// How many arguments a format in a buffer takes, up to vprintf's 32.
uint ptxCountArgumentsIn(uint64_t start, uint limit, uint offset) {
  uint count = 0u;
  bool isInConversion = false;
  for (; offset < limit; ++offset) {
    uint letter = PtxLetters(start + (offset & ~3u)).four >> (offset & 3u) * 8u & 0xffu;
    if (letter == 0u) break;
    // A letter other than h and l ends a conversion, and each * takes an argument too.
    bool ends = letter >= 65u && letter != 104u && letter != 108u;
    count += uint(isInConversion && (ends || letter == 42u));
    isInConversion = letter == 37u ? !isInConversion : isInConversion && !ends;
  }
  return min(count, 32u);
}

uint ptxCountArguments(uint offset) { return ptxCountArgumentsIn(ptxPool, ptxPoolLimit, offset); }

uint ptxCountArgumentsInPoolOrPinned(uint64_t format, uint offsetInPool) {
  if (!ptxIsPinned(format)) return ptxCountArguments(offsetInPool);
  return ptxCountArgumentsIn(ptxPinned[2], uint(ptxPinned[1]), uint(format - ptxPinned[0]));
}
