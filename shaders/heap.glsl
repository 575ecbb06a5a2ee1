// `malloc` and `free`. The heap is counted in granules of 16 bytes, and has a bit for each that is
// taken. A block's first granule holds its length. No thread ever waits for another.

layout(buffer_reference, std430) coherent volatile buffer PtxHeap {
  // Each search starts where the last one would have ended, so threads seldom try the same place.
  uint cursor;
  uint takenCount;
  uint taken[];
};

layout(buffer_reference) coherent buffer PtxHeapBlock { uint granules; };

// Each 32 granules take 512 bytes and a word of bits. `translator/abi/heap.h` has the inverse.
uint ptxHeapGranules() { return uint((max(ptxHeap[1], 32ul) - 32ul) / 516ul) * 32u; }

uint64_t ptxAddressOfGranule(uint granule) {
  return ptxHeap[0] + uint64_t(ptxHeapGranules() / 8u + 23u & ~15u) + uint64_t(granule) * 16ul;
}

// The bits in one word of the granules from `first` up to `end`.
uint ptxGranulesInWord(uint word, uint first, uint end) {
  uint start = word * 32u;
  return (~0u << max(first, start) - start) & (~0u >> start + 32u - min(end, start + 32u));
}

void ptxReleaseGranules(uint first, uint end) {
  for (uint word = first / 32u; word * 32u < end && first < end; ++word)
    atomicAnd(PtxHeap(ptxHeap[0]).taken[word], ~ptxGranulesInWord(word, first, end));
}

// Returns 0 if it has taken them all. Otherwise it returns the granule after one that is in use.
uint ptxTakeGranules(uint first, uint end) {
  PtxHeap heap = PtxHeap(ptxHeap[0]);
  for (uint word = (end + 31u) / 32u; word-- > first / 32u;) {
    uint inUse = heap.taken[word] & ptxGranulesInWord(word, first, end);
    if (inUse != 0u) return word * 32u + uint(findMSB(inUse)) + 1u;
  }
  for (uint word = first / 32u; word * 32u < end; ++word) {
    uint wanted = ptxGranulesInWord(word, first, end);
    uint inUse = atomicOr(heap.taken[word], wanted) & wanted;
    if (inUse == 0u) continue;
    atomicAnd(heap.taken[word], ~(wanted & ~inUse));
    ptxReleaseGranules(first, word * 32u);
    return word * 32u + uint(findMSB(inUse)) + 1u;
  }
  return 0u;
}

// The first of some granules that it has taken, or the heap's end if it found none.
uint ptxFindGranules(uint length) {
  uint total = ptxHeapGranules();
  uint start = atomicAdd(PtxHeap(ptxHeap[0]).cursor, length) % total;
  for (uint lap = 0u, first = start; lap < 2u; ++lap, first = 0u) {
    while (first + length <= total && (lap == 0u || first < start)) {
      uint next = ptxTakeGranules(first, first + length);
      if (next == 0u) return first;
      first = next;
    }
  }
  return total;
}

uint64_t ptxAllocate(uint64_t bytes) {
  uint total = ptxHeapGranules();
  if (bytes / 16ul >= uint64_t(total)) return 0ul;
  PtxHeap heap = PtxHeap(ptxHeap[0]);
  uint length = uint((bytes + 31ul) / 16ul);
  // The count spares a full heap the search.
  uint first = heap.takenCount + length <= total ? ptxFindGranules(length) : total;
  if (first == total) return 0ul;
  atomicAdd(heap.takenCount, length);
  memoryBarrierBuffer();
  PtxHeapBlock(ptxAddressOfGranule(first)).granules = length;
  return ptxAddressOfGranule(first + 1u);
}

void ptxFree(uint64_t address) {
  uint total = ptxHeapGranules();
  uint64_t offset = address - ptxAddressOfGranule(1u);
  uint first = uint(offset / 16ul);
  bool isInHeap = offset % 16ul == 0ul && offset / 16ul < uint64_t(total);
  uint length = isInHeap ? atomicExchange(PtxHeapBlock(address - 16ul).granules, 0u) : 0u;
  if (length == 0u || length > total - first) {
    ptxReportFault(ptxFaultStrayPointer);
    return;
  }
  memoryBarrierBuffer();
  atomicAdd(PtxHeap(ptxHeap[0]).takenCount, -length);
  ptxReleaseGranules(first, first + length);
}
