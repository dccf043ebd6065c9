// SPDX-License-Identifier: BSD-3-Clause
#include <gtest/gtest.h>

#include "model/device_info.hpp"

namespace clsweep {
namespace {

DeviceInfo device(int index, const char* type, const char* name, const char* platform) {
  DeviceInfo info;
  info.index = index;
  info.type = type;
  info.name = name;
  info.platform = platform;
  return info;
}

int chosen(const std::string& choice, std::string_view preferred = "") {
  return choose_device({device(0, "cpu", "Xeon 1 with gpu", "PoCL"),
                        device(1, "gpu", "Tesla V100", "NVIDIA CUDA")},
                       choice, preferred)
      .index;
}

TEST(ChooseDevice, TakesAnIndexOrATypeBeforeAName) {
  EXPECT_EQ(chosen("1"), 1);
  EXPECT_EQ(chosen("GPU"), 1);
  EXPECT_EQ(chosen("v100"), 1);
  EXPECT_EQ(chosen("nvidia"), 1);
  EXPECT_EQ(chosen("cpu", "gpu"), 0);
}

TEST(ChooseDevice, FallsBackOnlyWhenNothingWasChosen) {
  EXPECT_EQ(chosen("", "gpu"), 1);
  EXPECT_EQ(chosen("", "accelerator"), 0);
  EXPECT_THROW(chosen("accelerator"), Refusal);
  EXPECT_THROW(chosen("2"), Refusal);
  EXPECT_THROW(choose_device({}, "", "cpu"), Refusal);
}

TEST(Fingerprint, FollowsTheDriverAndNotTheIndex) {
  const DeviceInfo original = device(0, "cpu", "Xeon", "PoCL");
  DeviceInfo changed = device(1, "cpu", "Xeon", "PoCL");
  EXPECT_EQ(changed.fingerprint(), original.fingerprint());
  changed.driver = "2.0";
  EXPECT_NE(changed.fingerprint(), original.fingerprint());
}

}  // namespace
}  // namespace clsweep
