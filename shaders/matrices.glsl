// Products of f16 matrices on the device's cooperative matrices. Vulkan does not say which lane holds
// which element of those, so factors and products pass through 1 KiB of shared memory for each warp.

uint ptxMatrixWord(uint index) { return ptxMatricesAt + gl_SubgroupID * 256u + index; }

void ptxSetMatrixWord(uint index, uint bits) { ptxSharedUint[ptxMatrixWord(index)] = bits; }

float ptxProductAt(uint index) { return uintBitsToFloat(ptxSharedUint[ptxMatrixWord(index)]); }

// The 16 rows of A come first and then the columns of B, each of 8 words. The product's rows replace them.
void ptxMultiplyMatrices(uint columns) {
  if (ptxHasSpareSubgroups() && gl_SubgroupID >= ptxSubgroups) return;
  coopmat<float16_t, gl_ScopeSubgroup, ptxTileM, ptxTileK, gl_MatrixUseA> a;
  coopmat<float16_t, gl_ScopeSubgroup, ptxTileK, ptxTileN, gl_MatrixUseB> b;
  coopmat<float, gl_ScopeSubgroup, ptxTileM, ptxTileN, gl_MatrixUseAccumulator> sums[256u / (ptxTileM * ptxTileN)];
  const uint rowTiles = 16u / ptxTileM;
  uint tiles = rowTiles * max(columns / ptxTileN, 1u);
  for (uint tile = 0u; tile < tiles; ++tile) {
    uint row = tile % rowTiles * ptxTileM, column = tile / rowTiles * ptxTileN;
    sums[tile] = coopmat<float, gl_ScopeSubgroup, ptxTileM, ptxTileN, gl_MatrixUseAccumulator>(0.0);
    for (uint word = 0u; word < 8u; word += ptxTileK / 2u) {
      coopMatLoad(a, ptxSharedUint, ptxMatrixWord(row * 8u + word), 8u, gl_CooperativeMatrixLayoutRowMajor);
      coopMatLoad(b, ptxSharedUint, ptxMatrixWord(128u + column * 8u + word), 8u, gl_CooperativeMatrixLayoutColumnMajor);
      sums[tile] = coopMatMulAdd(a, b, sums[tile]);
    }
  }
  subgroupMemoryBarrierShared();
  for (uint tile = 0u; tile < tiles; ++tile) {
    uint first = tile % rowTiles * ptxTileM * 16u + tile / rowTiles * ptxTileN;
    coopMatStore(sums[tile], ptxSharedUint, ptxMatrixWord(first), 16u, gl_CooperativeMatrixLayoutRowMajor);
  }
}
