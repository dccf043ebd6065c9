// SPDX-License-Identifier: BSD-3-Clause
#include "model/combinations.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "model/operators.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

/// Chooses knobs one after the other, and tests a constraint as soon as its knobs are chosen. So
/// most of a large space is ruled out without being spelled out.
class Enumeration {
 public:
  Enumeration(const std::vector<Knob>& knobs, const std::vector<Constraint>& constraints,
              std::size_t most)
      : knobs_(knobs),
        most_(most),
        values_(knobs.size()),
        choice_(knobs.size()),
        due_(knobs.size() + 1) {
    std::vector<Test> waiting;
    for (const Constraint& constraint : constraints) {
      Test& test = waiting.emplace_back(Test{waiting.size()});
      test.holds = parsed(
          constraint.text,
          [&](std::string_view name) {
            const std::size_t knob = std::ranges::find(knobs, name, &Knob::name) - knobs.begin();
            return knob < knobs.size() ? &values_[*test.unchosen.insert(knob).first]
                                       : lookup_in(constraint.names)(name);
          },
          constraint.division);
    }
    schedule(std::move(waiting));
    complete(0, nullptr);
  }

  Combinations take() { return std::move(found_); }

 private:
  struct Test {
    std::size_t constraint;
    std::set<std::size_t> unchosen{};
    std::function<Value()> holds{};
  };

  /// Orders the knobs, choosing next those that complete a constraint with the fewest combinations.
  void schedule(std::vector<Test> waiting) {
    const auto combinations = [&](const Test& test) {
      double product = 1;
      for (const std::size_t knob : test.unchosen) {
        product *= static_cast<double>(knobs_[knob].values.size());
      }
      return std::pair(product, test.unchosen.size());
    };
    while (!waiting.empty()) {
      const auto next = std::ranges::min_element(waiting, {}, combinations);
      for (const std::size_t knob : std::set(next->unchosen)) {
        order_.push_back(knob);
        std::ranges::for_each(waiting, [&](Test& test) { test.unchosen.erase(knob); });
      }
      due_[order_.size()].push_back(std::move(*next));
      waiting.erase(next);
    }
    for (std::size_t knob = 0; knob < knobs_.size(); ++knob) {
      if (std::ranges::count(order_, knob) == 0) {
        order_.push_back(knob);
      }
    }
  }

  /// Tries all values of the remaining knobs. `faulty` is a test that threw on the chosen knobs.
  void complete(std::size_t chosen, const Test* faulty) {
    for (const Test& test : due_[chosen]) {
      try {
        if (!is_true(test.holds())) {
          found_.broken.insert(test.constraint);
          return;
        }
      } catch (const Refusal&) {
        faulty = faulty != nullptr ? faulty : &test;
      }
    }
    if (chosen == order_.size()) {
      if (faulty != nullptr) {
        faulty->holds();  // This throws the test's refusal again.
      }
      found_.choices.insert(found_.choices.end(), choice_.begin(), choice_.end());
      ++count_;
      return;
    }
    const std::size_t knob = order_[chosen];
    const std::vector<Value>& values = knobs_[knob].values;
    for (choice_[knob] = 0; choice_[knob] < std::ssize(values) && count_ <= most_;
         ++choice_[knob]) {
      values_[knob] = values[choice_[knob]];
      complete(chosen + 1, faulty);
    }
  }

  const std::vector<Knob>& knobs_;
  std::size_t most_;
  std::vector<Value> values_;
  std::vector<std::int32_t> choice_;
  std::vector<std::vector<Test>> due_;  ///< The tests, by how many knobs each one waits for.
  std::vector<std::size_t> order_;
  std::size_t count_ = 0;
  Combinations found_;
};

}  // namespace

Combinations valid_combinations(const std::vector<Knob>& knobs,
                                const std::vector<Constraint>& constraints, std::size_t most) {
  return Enumeration(knobs, constraints, most).take();
}

}  // namespace clsweep
