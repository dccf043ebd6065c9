// SPDX-License-Identifier: BSD-3-Clause
// Mops' C API, as its include/mops/*.h declare it.
#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "baselines/cuda.hpp"
#include "runtime/layouts/layout.hpp"

namespace clsweep {
namespace {

template <std::size_t Rank>
struct MopsTensor {
  void* data;
  std::array<std::int64_t, Rank> shape;
};

constexpr std::string_view gradient_suffix = "_vjp";

std::string_view forward_of(std::string_view operation) {
  operation.remove_suffix(operation.ends_with(gradient_suffix) ? gradient_suffix.size() : 0);
  return operation;
}

std::vector<std::string> with_gradients(std::initializer_list<std::string> operations) {
  std::vector<std::string> passes(operations);
  for (const std::string& operation : operations) {
    passes.push_back(operation + std::string(gradient_suffix));
  }
  return passes;
}

/// Calls Mops. `Base` decides whether the buffers are in the host's memory or on a CUDA device.
template <typename Base>
class Mops : public Base {
 public:
  using Base::Base;

 private:
  using Call = LibraryContestant::Call;

  template <std::size_t Rank>
  MopsTensor<Rank> tensor(const std::string& name) const {
    const ValueSet& values = this->test_case().real;
    const Shape& shape =
        (values.outputs.contains(name) ? values.outputs.at(name).values : values.operands.at(name))
            .shape();
    if (shape.size() != Rank) {
      throw Unsupported(fmt::format("{} has {} axes, and Mops takes {}", name, shape.size(), Rank));
    }
    MopsTensor<Rank> made{this->at(name), {}};
    std::ranges::copy(shape, made.shape.begin());
    return made;
  }

  template <typename... Tensors>
  Call function(std::string_view name, Tensors... tensors) const {
    const SharedLibrary& library = this->library();
    const std::string full_name =
        fmt::format("mops_{}{}_{}", this->use().set_up == "cuda" ? "cuda_" : "", name,
                    name_of(this->test_case().precision));
    return [library, run = library.bound(full_name, tensors...)] {
      if (run() != 0) {
        throw Unsupported(library.call<const char*>("mops_get_last_error_message"));
      }
    };
  }

  /// Binds the forward pass, which takes O (of `Rank` axes) and the operands, or the `vjp`, which
  /// takes the tensors from `gradients`, then G in place of O, and the operands.
  template <std::size_t Rank, typename Gradients, typename... Tensors>
  Call either_pass(const std::string& name, Gradients gradients, Tensors... operands) const {
    if (!this->test_case().operation.ends_with(gradient_suffix)) {
      return function(name, tensor<Rank>("O"), operands...);
    }
    return std::apply(
        [&](auto... each) {
          return this->function(name + "_vjp", each..., this->template tensor<Rank>("G"),
                                operands...);
        },
        gradients());
  }

  Call set_up() override {
    const std::string_view operation = forward_of(this->test_case().operation);
    const auto of_a = [this] { return std::tuple(tensor<2>("dA")); };
    const auto of_a_and_b = [this] { return std::tuple(tensor<2>("dA"), tensor<2>("dB")); };
    if (operation == "hpe") {
      return either_pass<1>("homogeneous_polynomial_evaluation", of_a, tensor<2>("A"),
                            tensor<1>("C"), tensor<2>("P"));
    }
    if (operation == "sap") {
      return either_pass<2>("sparse_accumulation_of_products", of_a_and_b, tensor<2>("A"),
                            tensor<2>("B"), tensor<1>("C"), tensor<1>("PA"), tensor<1>("PB"),
                            tensor<1>("PO"));
    }
    if (operation == "opsa") {
      return either_pass<3>("outer_product_scatter_add", of_a_and_b, tensor<2>("A"), tensor<2>("B"),
                            tensor<1>("PO"));
    }
    if (operation == "opsaw") {
      return either_pass<3>(
          "outer_product_scatter_add_with_weights",
          [&] { return std::tuple_cat(of_a_and_b(), std::tuple(tensor<2>("dW"))); }, tensor<2>("A"),
          tensor<2>("B"), tensor<2>("W"), tensor<1>("PW"), tensor<1>("PO"));
    }
    return either_pass<3>(
        "sparse_accumulation_scatter_add_with_weights",
        [&] { return std::tuple_cat(of_a_and_b(), std::tuple(tensor<3>("dW"))); }, tensor<2>("A"),
        tensor<2>("B"), tensor<1>("C"), tensor<3>("W"), tensor<1>("PA"), tensor<1>("PW1"),
        tensor<1>("PW2"), tensor<1>("PO1"), tensor<1>("PO2"));
  }
};

/// Returns the bytes of shared memory that Mops asks for when it launches the operation's kernel.
std::int64_t shared_bytes_of(const Case& test_case) {
  const auto size = [&](const char* name) { return test_case.dimensions.at(name); };
  const auto real = static_cast<std::int64_t>(size_of(test_case.precision));
  const bool is_gradient = test_case.operation.ends_with(gradient_suffix);
  const std::string_view operation = forward_of(test_case.operation);
  if (operation == "hpe") {
    return real * (size("N") + (is_gradient ? size("N") : 4)) + 4 * (128 * size("K"));
  }
  if (operation == "sap") {
    const std::int64_t factors = (size("NA") + size("NB")) * (is_gradient ? 2 : 1);
    return real * 32 * (factors + size("NO")) + 4 * size("K");
  }
  return is_gradient ? real * (size("K") * size("L") + 8 * (size("K") + size("L"))) : 0;
}

/// Refuses sizes beyond Mops' CUDA kernels, on which Mops would give wrong results or exit.
void require_within_kernels(const Case& test_case) {
  constexpr std::int64_t most_shared_bytes = 48 << 10;
  const std::string_view operation = forward_of(test_case.operation);
  // Mops' `sap` packs each index into 8 bits, and its `hpe` has a kernel for each order.
  const Integers limits = operation == "sap"   ? Integers{{"NA", 256}, {"NB", 256}, {"NO", 256}}
                          : operation == "hpe" ? Integers{{"K", 10}}
                                               : Integers();
  for (const auto& [name, limit] : limits) {
    if (test_case.dimensions.at(name) > limit) {
      throw Unsupported(fmt::format("Mops' CUDA kernel takes {} up to {}", name, limit));
    }
  }
  if (const std::int64_t bytes = shared_bytes_of(test_case); bytes > most_shared_bytes) {
    throw Unsupported(fmt::format("Mops' CUDA kernel would take {} bytes of shared memory, of {}",
                                  bytes, most_shared_bytes));
  }
}

class MopsOnCuda : public Mops<CudaContestant> {
 public:
  explicit MopsOnCuda(const LibraryUse& use)
      : Mops(use, forward_of(use.test_case.operation) == "opsa" ? 2 : 1) {
    require_within_kernels(use.test_case);
  }

 private:
  /// Mops' `opsa` needs the edges sorted by their output. The sorting is not timed.
  Arrays contents_of(ValueKind kind) const override {
    Arrays contents = Contestant::contents_of(kind);
    if (forward_of(test_case().operation) == "opsa") {
      const std::vector<std::int32_t> edges = sorted_edges(kind);
      for (const char* name : {"A", "B", "PO"}) {
        contents[name] = rows_at(contents.at(name), edges);
      }
    }
    return contents;
  }

  /// The gradients have a row for each edge, so they come in the sorted order too.
  Array read(const std::string& output) const override {
    if (test_case().operation != "opsa_vjp") {
      return Contestant::read(output);
    }
    const std::vector<std::int32_t> edges = sorted_edges(loaded());
    std::vector<std::int32_t> places(edges.size());
    for (std::int32_t place = 0; place < std::ssize(edges); ++place) {
      places[edges[place]] = place;
    }
    return rows_at(Contestant::read(output), places);
  }

  std::vector<std::int32_t> sorted_edges(ValueKind kind) const {
    const auto outputs = test_case().values(kind).operands.at("PO").as<std::int32_t>();
    std::vector<std::int32_t> edges(outputs.size());
    std::iota(edges.begin(), edges.end(), 0);
    std::ranges::stable_sort(edges, {}, [&](std::int32_t edge) { return outputs[edge]; });
    return edges;
  }

  static Array rows_at(const Array& array, const std::vector<std::int32_t>& rows) {
    const auto width =
        static_cast<std::int32_t>(array.size() / std::max<std::size_t>(rows.size(), 1));
    std::vector<std::int32_t> positions;
    for (const std::int32_t row : rows) {
      for (std::int32_t column = 0; column < width; ++column) {
        positions.push_back(row * width + column);
      }
    }
    return reorder({"rows", Array(std::move(positions))}, {{"rows", array}});
  }
};

}  // namespace

const Library mops{
    .files = {"libmops.so"},
    .offers = {{&DeviceInfo::is_nvidia, with_gradients({"hpe", "sap", "opsa"}), {"cuda"}},
               {[](const DeviceInfo& device) {
                  return is_processor(device) && !device.is_nvidia();
                },
                with_gradients({"hpe", "sap", "opsa", "opsaw", "sasaw"}),
                {"cpu"}}},
    .version = version_by_content("mops_get_last_error_message"),
    .contestant =
        [](const LibraryUse& use) {
          if (use.library.has("omp_set_num_threads")) {
            use.library.call<void>("omp_set_num_threads", use.threads());
          }
          return use.set_up == "cuda" ? make_contestant<MopsOnCuda>(use)
                                      : make_contestant<Mops<HostLibraryContestant>>(use);
        },
    .start_on_cuda = [](const SharedLibrary& /*library*/,
                        const DeviceInfo& device) { start_cuda(device); }};

}  // namespace clsweep
