// doctest's runner, and the closing line. doctest cannot skip a test once it has begun, so that is counted here.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>
#include <map>

#include "tests/support/testing.hpp"

namespace {

struct {
  int passed = 0;
  int failed = 0;
  std::map<std::string, int> skipped;  // by reason
  std::string reason_now;
} tally;

struct counter : doctest::IReporter {
  explicit counter(const doctest::ContextOptions& /*options*/) {}

  void test_case_start(const doctest::TestCaseData& /*test*/) override { tally.reason_now.clear(); }
  void test_case_end(const doctest::CurrentTestCaseStats& result) override {
    if (result.failure_flags != 0) {
      ++tally.failed;
    } else if (!tally.reason_now.empty()) {
      ++tally.skipped[tally.reason_now];
    } else {
      ++tally.passed;
    }
  }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*totals*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}
};

/// Shows failures, but not doctest's own totals, which count a skipped test as passed.
struct failures_only : doctest::ConsoleReporter {
  using ConsoleReporter::ConsoleReporter;
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*totals*/) override {}
};

DOCTEST_REGISTER_LISTENER("counter", 1, counter);
DOCTEST_REGISTER_REPORTER("failures", 1, failures_only);

}  // namespace

// Some tests ask for more memory than there is, and expect an exception.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): AddressSanitizer's name
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }

void testing::skip(const std::string& reason) { tally.reason_now = reason; }

int main(int argc, char** argv) {
  std::cout << std::unitbuf;  // A crash must not take the report of it along.
  doctest::Context context;
  context.setOption("reporters", "failures");
  context.applyCommandLine(argc, argv);
  const int status = context.run();
  if (context.shouldExit()) return status;

  int skipped = 0;
  for (const auto& [reason, count] : tally.skipped) {
    std::cout << "Skipped " << count << ": " << reason << '\n';
    skipped += count;
  }
  std::cout << tally.passed << " passed, " << tally.failed << " failed, " << skipped << " skipped\n";
  return status;
}
