// The products that `expandMatrices` leaves whole. Their fragments are laid out as it describes,
// and their shared memory as `shaders/matrices.glsl` does.

#include "translator/shader/build/families.h"

namespace ptxvk::shader {

void buildMatrixProduct(const Operands& in) {
  Builder& out = in.out;
  const auto synchronize = [&] { out.add(Op::WarpBarrier, kVoid, {}, {Flag::Shared}); };
  const std::vector<ir::Operand>& results = in.operand(0).elements;
  const size_t columnTiles = results.size() / 4;
  const Value lane = in.special(ir::Special::LaneId);
  const Value group = lane >> 2;
  const Value member = lane & 3;

  const auto storeFactor = [&](const ir::Operand& fragment, size_t tiles, uint64_t first) {
    for (size_t i = 0; i < 2 * tiles; ++i) {
      const Value word = group * 8 + member + (first + i % tiles * 64 + i / tiles * 4);
      out.effect("ptxSetMatrixWord", {word, in.read(fragment.elements[i], kU32)});
    }
  };
  storeFactor(in.operand(1), 2, 0);
  storeFactor(in.operand(2), columnTiles, 128);
  synchronize();
  out.add(Op::MatrixProduct, kVoid, {}, {}, 8 * columnTiles);
  synchronize();
  Values sums;
  for (size_t i = 0; i < results.size(); ++i) {
    const Value word = group * 16 + member * 2 + (i / 2 % 2 * 128 + i / 4 * 8 + i % 2);
    sums.push_back(out.query("ptxProductAt", kF32, {word}) +
                   in.read(in.operand(3).elements[i], kF32));
  }
  for (size_t i = 0; i < results.size(); ++i) in.write(results[i], sums[i]);
  synchronize();
}

}  // namespace ptxvk::shader
