// SPDX-License-Identifier: BSD-3-Clause
#include "model/steps.hpp"

#include <algorithm>

#include "model/expression.hpp"
#include "model/images.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

constexpr int deepest_repeat = 8;

template <typename Convert>
auto list_in(const Json& object, const std::string& name, Convert convert) {
  std::vector<decltype(convert(object))> list;
  std::ranges::transform(field<std::vector<Json>>(object, name), std::back_inserter(list), convert);
  return list;
}

Argument argument_from(const Json& argument) {
  if (argument.is_null()) {
    return {Argument::Kind::null, ""};
  }
  if (argument.contains("sampler")) {
    allow_only(argument, {"sampler"});
    return {Argument::Kind::sampler,
            name_of(sampler_named(field<std::string>(argument, "sampler")))};
  }
  if (!argument.is_object()) {
    return {Argument::Kind::buffer_or_int, expression_from(argument)};
  }
  const bool is_local = argument.contains("local");
  const char* key = is_local ? "local" : "value";
  allow_only(argument, {"type", key});
  return {is_local ? Argument::Kind::local : Argument::Kind::scalar,
          expression_from(field<Json>(argument, key)),
          element_type_named(field<std::string>(argument, "type"))};
}

Launch launch_from(const Json& step) {
  allow_only(step, {"kernel", "arguments", "work_items", "group_size", "cut", "task", "offset",
                    "build_options"});
  Launch launch{field<std::string>(step, "kernel"),
                list_in(step, "arguments", argument_from),
                list_in(step, "work_items", expression_from),
                list_in(step, "group_size", expression_from),
                field_or(step, "cut", false),
                field_or(step, "task", false)};
  const std::size_t dimensions = launch.work_items.size();
  if (dimensions < 1 || dimensions > 3 || launch.group_size.size() != dimensions) {
    refuse("kernel {}: found {} work_items and {} group_size, expected 1 to 3 of both",
           launch.kernel, dimensions, launch.group_size.size());
  }
  launch.build_options = field_or<std::string>(step, "build_options", "");
  if (step.contains("offset")) {
    launch.offset = list_in(step, "offset", expression_from);
    if (launch.offset.size() != dimensions) {
      refuse("kernel {}: found {} work_items and {} offset, expected as many of both",
             launch.kernel, dimensions, launch.offset.size());
    }
  }
  const std::vector<Expression> one{"1"};
  if (launch.is_task && (launch.work_items != one || launch.group_size != one)) {
    refuse("kernel {}: found a task of several work-items, expected [1] as both sizes",
           launch.kernel);
  }
  return launch;
}

Repeat repeat_from(const Json& step, int depth) {
  allow_only(step, {"repeat", "counter", "flag", "swap", "steps"});
  if (depth >= deepest_repeat) {
    refuse("found repeats nested over {} deep", deepest_repeat);
  }
  Repeat repeat{expression_from(step["repeat"]), field_or<std::string>(step, "counter", "round"),
                field_or<std::string>(step, "flag", ""),
                field_or(step, "swap", std::vector<std::string>()), steps_in(step, depth + 1)};
  if (!is_name(repeat.counter)) {
    refuse("found the counter '{}', expected letters, digits and underscores", repeat.counter);
  }
  const std::vector<std::string>& pair = repeat.swapped;
  if (!pair.empty() && (pair.size() != 2 || pair[0] == pair[1])) {
    refuse("swap: found {:.60}, expected two buffers", to_text(step["swap"]));
  }
  return repeat;
}

}  // namespace

bool Launch::mentions(std::string_view name) const {
  const auto has_it = [&](const Expression& text) { return clsweep::mentions(text, name); };
  return std::ranges::any_of(arguments, has_it, &Argument::text) ||
         std::ranges::any_of(work_items, has_it) || std::ranges::any_of(group_size, has_it) ||
         std::ranges::any_of(offset, has_it);
}

Expression expression_from(const Json& value) {
  return value.is_string() ? value.get<std::string>() : to_text(value);
}

std::vector<Step> steps_in(const Json& object, int depth) {
  std::vector<Step> steps = list_in(object, "steps", [&](const Json& step) -> Step {
    if (step.contains("fill")) {
      allow_only(step, {"fill"});
      return ZeroFill{field<std::string>(step, "fill")};
    }
    return step.contains("repeat") ? Step(repeat_from(step, depth)) : Step(launch_from(step));
  });
  if (steps.empty()) {
    refuse("found no steps, expected at least one");
  }
  return steps;
}

}  // namespace clsweep
