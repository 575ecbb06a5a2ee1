#pragma once

#include "tools/compare/results.h"

namespace ptxvk::compare {

std::string toText(const SuiteResult& results);
std::string toJson(const SuiteResult& results);
std::string toJunit(const SuiteResult& results);
/// One page with no script, which needs no other file. Defined in page.cpp.
std::string toHtml(const SuiteResult& results);

std::string summaryOf(const SuiteResult& results);
/// Several lines.
std::string describe(const Divergence& divergence);
/// For XML and HTML alike.
std::string escaped(std::string_view text);

}  // namespace ptxvk::compare
