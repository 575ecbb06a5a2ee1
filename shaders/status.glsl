// Faults and messages for the host. `runtime/core/status.cpp` reads them.

struct PtxMessage {
  // 0 for vprintf, 1 for a failed assertion, and 2 for more of the text of a vprintf.
  uint kind;
  uint addressSize;
  // Of vprintf: the format, the arguments, and how many words those fill. Of an assertion: the text,
  // file and function. Of more text: the index of the message that it continues.
  uint64_t pointers[3];
  // Of vprintf: its arguments and then its strings, each with a NUL. The first string is the format,
  // or is empty if that is in global memory. Of an assertion: the line, block and thread.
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

const uint ptxFaultMissedMeeting = 8u;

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

// Where the next letter of a thread's strings goes, and the word that is being filled.
uint ptxTextOwner = 0u, ptxTextMessage = 0u, ptxTextAt = 0u, ptxTextWord = 0u;
void ptxBeginText(uint message, uint firstWord) {
  ptxTextOwner = ptxTextMessage = message;
  ptxTextAt = firstWord * 4u;
}
void ptxAddLetter(uint letter) {
  if (ptxTextAt == 256u) {
    ptxTextMessage = ptxBeginMessage(2u, 0u, uint64_t(ptxTextOwner), 0ul, 0ul);
    ptxTextAt = 0u;
  }
  ptxTextWord = ptxTextAt % 4u == 0u ? letter : ptxTextWord | letter << ptxTextAt % 4u * 8u;
  ptxSetMessageWord(ptxTextMessage, ptxTextAt++ / 4u, ptxTextWord);
}

// Takes in the next letter of a format, as `formatLikePrintf` reads it. `scan.x` counts the words
// of the arguments, and `scan.zw` has a bit for each word where a string's pointer starts. The bytes
// of `scan.y` hold the number of arguments, whether a conversion is open, and how many `l` that has.
uvec4 ptxScanFormat(uvec4 scan, uint letter, uint pointerWords) {
  const uint open = 0x100u, oneL = 0x10000u;
  if (scan.y < open) return scan + uvec4(0u, letter == 37u ? open : 0u, 0u, 0u);
  // A bit for each letter from the space on: the flags and digits, and then three kinds of conversion.
  uint64_t bit = letter - 32u < 32u ? 1ul << letter - 32u : letter - 96u < 32u ? 1ul << letter - 64u : 0ul;
  const uint64_t flags = 0x0000010003ff6809ul, integers = 0x0120821800000000ul, pointers = 0x0009000000000000ul;
  if (letter == 108u || (bit & flags) != 0ul) return scan + uvec4(0u, letter == 108u ? oneL : 0u, 0u, 0u);
  uint longs = letter == 42u ? 0u : scan.y / oneL;
  bool isReal = (letter | 32u) == 97u || (letter | 32u) - 101u < 3u;
  bool isTaken = isReal || letter == 42u || letter == 88u || (bit & (integers | pointers)) != 0ul;
  uint words = isReal || longs > 1u ? 2u : longs == 1u || (bit & pointers) != 0ul ? pointerWords : 1u;
  if (letter != 42u) scan.y %= open;
  if (!isTaken || scan.y % open == 32u) return scan;
  uint first = scan.x + scan.x % words;
  if (letter == 115u) scan.zw |= unpackUint2x32(1ul << first);
  return uvec4(first + words, scan.y + 1u, scan.zw);
}

bool ptxIsString(uvec4 scan, uint word) { return (packUint2x32(scan.zw) >> word & 1ul) != 0ul; }
