// SPDX-License-Identifier: BSD-3-Clause
// Breadth-first search: each vertex's distance from a source.
#include <algorithm>

#include "csr_gen/generators.hpp"
#include "operations/operands.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr std::int64_t default_vertices = 1 << 20;
constexpr std::int64_t default_degree = 16;

struct Search {
  std::vector<std::int32_t> depth;
  std::vector<std::int32_t> reached;  ///< The vertices in the order of their discovery.
  double edges = 0;                   ///< The number of edges that leave the reached vertices.
};

Search search_from(std::int32_t source, const Csr& graph) {
  Search search{std::vector(graph.rows, -1), {source}};
  search.depth[source] = 0;
  for (std::size_t next = 0; next < search.reached.size(); ++next) {
    const std::int32_t vertex = search.reached[next];
    for (std::int32_t at = graph.row_starts[vertex]; at < graph.row_starts[vertex + 1]; ++at) {
      if (const std::int32_t neighbour = graph.columns[at]; search.depth[neighbour] < 0) {
        search.depth[neighbour] = search.depth[vertex] + 1;
        search.reached.push_back(neighbour);
      }
      ++search.edges;
    }
  }
  return search;
}

std::int32_t source_of(const Ingredients& ingredients, std::int64_t vertices) {
  const std::optional<Array> given = given_operand(ingredients, "source", {1}, ElementType::i32);
  if (given && ingredients.options.sizes.contains("source")) {
    refuse("found the source both as --size and as --operand, expected one of them");
  }
  const std::int64_t source =
      given ? given->as<std::int32_t>()[0] : size_or(ingredients.options, "source", 0);
  if (source < 0 || source >= vertices) {
    refuse("found the source {}, expected one of the {} vertices, from 0", source, vertices);
  }
  return static_cast<std::int32_t>(source);
}

double traversed_bytes(double vertices, double edges) {
  return sizeof(std::int32_t) * (2 * vertices + 1 + edges);
}

/// Counts the edges that the search follows, or all edges if the graph is yet to be generated.
Work bfs_work(const Ingredients& ingredients) {
  const OperandOptions& options = ingredients.options;
  require_known_names(options, {"source"}, {"n", "degree", "nnz", "source"});
  const std::optional<Csr>& graph = ingredients.matrix;
  if (graph && options.sizes.size() > options.sizes.count("source")) {
    refuse("found --size n, degree or nnz beside --input, whose graph has its own size");
  }
  if (graph && graph->rows != graph->cols) {
    refuse("found a matrix of {} x {}, expected a graph, which is square", graph->rows,
           graph->cols);
  }
  const std::int64_t n = graph ? graph->rows : positive_size_or(options, "n", default_vertices);
  const std::int64_t nnz =
      graph ? graph->nnz()
            : size_or(options, "nnz", n * std::min(n, size_or(options, "degree", default_degree)));
  if (nnz > n * n) {
    refuse("--size: found nnz={}, expected at most {} x {}", nnz, n, n);
  }
  const std::int32_t source = source_of(ingredients, n);
  const double edges = graph ? search_from(source, *graph).edges : static_cast<double>(nnz);
  return {.dimensions = {{"rows", n}, {"cols", n}, {"nnz", nnz}, {"source", source}},
          .integer_bytes = traversed_bytes(static_cast<double>(n), edges),
          .items = edges,
          .unit = "edges"};
}

void add_bfs_values(Case& result, Ingredients& ingredients) {
  const auto n = static_cast<std::int32_t>(result.dimensions.at("rows"));
  const std::int64_t nnz = result.dimensions.at("nnz");
  require_room(result, {{"depth", n}}, {{"Aj", nnz}});
  Csr graph = ingredients.matrix ? std::move(*ingredients.matrix)
                                 : uniform_matrix(n, n, nnz, ingredients.options.seed);
  const Search timed = search_from(source_of(ingredients, n), graph);
  // The second search starts where the first one ended, or else at the next vertex.
  const Search second = search_from(
      timed.reached.size() > 1 ? timed.reached.back() : (timed.reached[0] + 1) % n, graph);

  const Arrays structure{{"Ap", Array(std::move(graph.row_starts))},
                         {"Aj", Array(std::move(graph.columns))}};
  for (const auto& [set, search] : {std::pair{&result.real, &timed}, {&result.exact, &second}}) {
    set->operands = structure;
    set->operands["source"] = Array(std::vector{search->reached.front()});
    set->outputs["depth"] = exactly(Array(search->depth));
  }
  result.items = timed.edges;
  result.bytes = traversed_bytes(n, timed.edges);
  result.summary =
      fmt::format("{} vertices, {} edges; from vertex {}, {} are reached within {} steps", n, nnz,
                  timed.reached.front(), timed.reached.size(), timed.depth[timed.reached.back()]);
}

/// A bottom-up search can skip all but one edge of each vertex that it reaches.
double least_bytes_of_bfs(const Case& test_case) {
  double words = 0;
  for (const auto& [name, output] : test_case.real.outputs) {
    for (const double depth : widened(output.values)) {
      words += depth > 0 ? 2 : 1;
    }
  }
  return sizeof(std::int32_t) * words;
}

}  // namespace

const Operation bfs{
    .work_of = bfs_work, .add_values = add_bfs_values, .least_bytes = least_bytes_of_bfs};

}  // namespace clsweep
