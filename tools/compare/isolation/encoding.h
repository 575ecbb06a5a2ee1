#pragma once

#include "tools/bench/timing.h"
#include "tools/compare/isolation/worker.h"
#include "tools/compare/results.h"

// A case's result on its way from a worker. Both ends are the same program.
namespace ptxvk::isolation {

std::string encode(runtime::suite::Outcome outcome);
std::string encode(const compare::CaseResult& result);
std::string encode(const bench::CaseTime& time);

/// A failure becomes the result's error.
runtime::suite::Outcome decodeOutcome(const Worker::Reply& reply);
compare::CaseResult decodeResult(const Worker::Reply& reply, const std::string& name);
bench::CaseTime decodeTime(const Worker::Reply& reply, const std::string& name);

}  // namespace ptxvk::isolation
