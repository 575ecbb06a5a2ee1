// Addressing and faults. The emitter declares the push constants and sizes that these use.

// A stray pointer lands on the reserved page at the end of the pool.
uint64_t ptxInPool(uint offset) { return ptxPool + uint64_t(min(offset, ptxPoolLimit)); }

uint ptxInShared(uint offset) { return min(offset, ptxSharedBytes - 1u); }

uint ptxLocalWord(uint offset) { return min(offset >> 2, ptxLocalWords - 1u); }

const uint ptxFaultTrap = 1u;

const uint ptxFaultSurfaceOutOfRange = 2u;

layout(buffer_reference, buffer_reference_align = 4) buffer PtxFaultWord { uint value; };

void ptxReportFault(uint fault) { PtxFaultWord(ptxFault).value = fault; }
