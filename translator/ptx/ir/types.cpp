#include "translator/ptx/ir/types.h"

#include <cassert>

namespace ptxvk::ir {
namespace {

struct TypeInfo {
  std::string_view name;
  TypeKind kind;
  uint32_t width;
};

using enum TypeKind;

constexpr TypeInfo kTypes[] = {
    {"", None, 0},           {"pred", Predicate, 1},     {"b8", Bits, 8},
    {"b16", Bits, 16},       {"b32", Bits, 32},          {"b64", Bits, 64},
    {"u8", Unsigned, 8},     {"u16", Unsigned, 16},      {"u32", Unsigned, 32},
    {"u64", Unsigned, 64},   {"s8", Signed, 8},          {"s16", Signed, 16},
    {"s32", Signed, 32},     {"s64", Signed, 64},        {"f16", Float, 16},
    {"bf16", Float, 16},     {"f16x2", Float, 32},       {"bf16x2", Float, 32},
    {"f32", Float, 32},      {"f64", Float, 64},         {"u16x2", Packed, 32},
    {"s16x2", Packed, 32},   {"u4", Packed, 4},          {"s4", Packed, 4},
    {"u2", Packed, 2},       {"s2", Packed, 2},          {"b1", Packed, 1},
    {"tf32", Packed, 32},    {"e4m3", Packed, 8},        {"e5m2", Packed, 8},
    {"e4m3x2", Packed, 16},  {"e5m2x2", Packed, 16},     {"texref", Opaque, 64},
    {"surfref", Opaque, 64}, {"samplerref", Opaque, 64},
};
static_assert(std::size(kTypes) == static_cast<size_t>(Type::Count));

const TypeInfo& infoOf(Type type) { return kTypes[static_cast<size_t>(type)]; }

}  // namespace

std::string_view nameOf(Type type) { return infoOf(type).name; }
TypeKind kindOf(Type type) { return infoOf(type).kind; }
uint32_t widthOf(Type type) { return infoOf(type).width; }

std::optional<Type> typeNamed(std::string_view name) {
  for (size_t i = 1; i < std::size(kTypes); ++i) {
    if (kTypes[i].name == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

Type laneOf(Type type) {
  switch (type) {
    case Type::F16x2: return Type::F16;
    case Type::BF16x2: return Type::BF16;
    case Type::U16x2: return Type::U16;
    case Type::S16x2: return Type::S16;
    case Type::E4M3x2: return Type::E4M3;
    case Type::E5M2x2: return Type::E5M2;
    default: return type;
  }
}

Type integerType(TypeKind kind, uint32_t width) {
  for (size_t i = 1; i < std::size(kTypes); ++i) {
    if (kTypes[i].kind == kind && kTypes[i].width == width) return static_cast<Type>(i);
  }
  assert(false && "no such integer type");
  return Type::None;
}

}  // namespace ptxvk::ir
