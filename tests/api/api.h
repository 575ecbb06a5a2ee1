#pragma once

#include <gmock/gmock.h>
#include <ptxvk.h>

#include <string>
#include <vector>

#define ASSERT_OK(call) ASSERT_EQ(call, PTXVK_SUCCESS) << ptxvk_last_error()
#define EXPECT_FAILURE(call, result, cause) \
  EXPECT_EQ(call, result);                  \
  EXPECT_THAT(ptxvk_last_error(), testing::HasSubstr(cause))

namespace ptxvk::test {

using Words = std::vector<uint32_t>;

/// Its kernel `k(output)` runs the body with its thread in %t, and stores %r0 for each.
inline std::string moduleWith(const std::string& body, const std::string& declarations = "",
                              int addressSize = 32) {
  const std::string bits = std::to_string(addressSize);
  return ".version 6.0\n.target sm_30\n.address_size " + bits + '\n' + declarations +
         "\n.entry k(.param .u" + bits + " output) { .reg .b32 %t, %r<9>; .reg .b64 %d; .reg .u" +
         bits + " %a, %i; mov.u32 %t, %tid.x; ld.param.u" + bits + " %a, [output]; cvt.u" + bits +
         ".u32 %i, %t; mad.lo.u" + bits + " %a, %i, 4, %a; ld.global.u32 %r0, [%a];\n" + body +
         "\nst.global.u32 [%a], %r0; }";
}

/// A context with four words of memory.
class ApiTest : public testing::Test {
 protected:
  void TearDown() override { ptxvk_context_destroy(context); }

  void load(const std::string& text) {
    const ptxvk_source source{"test.ptx", text.data(), text.size()};
    ASSERT_OK(ptxvk_module_load(context, &source, &module));
    ASSERT_OK(ptxvk_allocate(context, 16, &memory));
  }

  ptxvk_result launch() {
    const ptxvk_argument argument{&memory, sizeof(memory)};
    return ptxvk_launch(module, "k", &shape, &argument, 1);
  }

  Words results() {
    Words words(4);
    EXPECT_EQ(ptxvk_read(context, memory, words.data(), 16), PTXVK_SUCCESS) << ptxvk_last_error();
    return words;
  }

  const ptxvk_shape shape{{1, 1, 1}, {4, 1, 1}};
  ptxvk_options options = {.struct_size = sizeof(ptxvk_options), .pool_bytes = 8 << 20};
  ptxvk_context* context = nullptr;
  ptxvk_module* module = nullptr;
  ptxvk_pointer memory = 0;
};

}  // namespace ptxvk::test
