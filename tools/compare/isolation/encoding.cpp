#include "tools/compare/isolation/encoding.h"

#include <nlohmann/json.hpp>

namespace ptxvk::compare {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Largest, error, index)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Map, columns, cells, elementsPerRow)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Difference, name, type, elements, differing, wrong, firstWrong,
                                   found, expected, ulp, absolute, relative, nans, infinities,
                                   zeroSigns, histogram, map, kernel, launch, order, shape,
                                   hasWideReference)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Excerpt, title, firstLine, lines, marked)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Divergence::Value, name, found, expected)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Divergence, kernel, remark, file, line, instruction, cudaLine,
                                   block, thread, operands, result, context)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Listing, kernel, firstLine, ptx, glsl)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseResult, name, error, differences, warnings, races, listings)

}  // namespace ptxvk::compare

namespace ptxvk::bench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Summary, median, spread)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelTime, kernel, launches, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseTime, name, error, kernels)

}  // namespace ptxvk::bench

namespace ptxvk::isolation {
namespace {

using Json = nlohmann::json;

/// Unlike JSON's text, CBOR holds infinities, raw bytes and strings that are not UTF-8.
std::string toCbor(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

}  // namespace

std::string encode(runtime::suite::Outcome outcome) {
  Json json{{"error", outcome.error}, {"results", Json::array()}};
  for (runtime::Bytes& bytes : outcome.results)
    json["results"].push_back(Json::binary(std::move(bytes)));
  return toCbor(json);
}

std::string encode(const compare::CaseResult& result) {
  Json json = result;
  if (result.divergence) json["divergence"] = *result.divergence;
  return toCbor(json);
}

std::string encode(const bench::CaseTime& time) { return toCbor(time); }

runtime::suite::Outcome decodeOutcome(const Worker::Reply& reply) {
  if (!reply.failure.empty()) return {.error = reply.failure};
  Json json = Json::from_cbor(reply.bytes);
  runtime::suite::Outcome outcome{.error = json["error"]};
  for (Json& bytes : json["results"]) outcome.results.push_back(std::move(bytes.get_binary()));
  return outcome;
}

compare::CaseResult decodeResult(const Worker::Reply& reply, const std::string& name) {
  if (!reply.failure.empty()) return {name, reply.failure};
  const Json json = Json::from_cbor(reply.bytes);
  auto result = json.get<compare::CaseResult>();
  if (json.contains("divergence"))
    result.divergence = json["divergence"].get<compare::Divergence>();
  return result;
}

bench::CaseTime decodeTime(const Worker::Reply& reply, const std::string& name) {
  if (!reply.failure.empty()) return {name, reply.failure};
  return Json::from_cbor(reply.bytes).get<bench::CaseTime>();
}

}  // namespace ptxvk::isolation
