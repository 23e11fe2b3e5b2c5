#include "everyday/driver/table.hh"
#include "gen/HeldOutGraphs.hh"

namespace everyday::held_out_graphs {
namespace {

using Kernels = HeldOutGraphs;

void breadth_first(int nodes, int, In<int> starts, In<int> neighbours, In<int> levels, int frontier,
                   Out<int> next) {
#pragma omp parallel for
    for (int node = 0; node < nodes; ++node) {
        int level = levels[node];
        for (int edge = starts[node]; level < 0 && edge < starts[node + 1]; ++edge)
            if (levels[neighbours[edge]] == frontier) level = frontier + 1;
        next[node] = level;
    }
}

void spread_labels(int nodes, int, In<int> starts, In<int> neighbours, In<int> labels,
                   Out<int> next) {
#pragma omp parallel for
    for (int node = 0; node < nodes; ++node) {
        int least = labels[node];
        for (int edge = starts[node]; edge < starts[node + 1]; ++edge)
            least = std::min(least, labels[neighbours[edge]]);
        next[node] = least;
    }
}

auto half_searched_graph(int nodes, int mean_degree) {
    const Pattern graph = sparse_pattern(nodes, mean_degree, nodes);
    Ints levels = randomised(Ints(nodes), -8, 4);
    for (int& level : levels) level = std::max(level, -1);
    return Inputs(graph.starts, graph.columns, levels, 3).to(Ints(nodes));
}

auto labelled_graph(int nodes, int mean_degree) {
    const Pattern graph = sparse_pattern(nodes, mean_degree, 1000);
    return Inputs(graph.starts, graph.columns, indices(nodes, nodes)).to(Ints(nodes));
}

const Family family("graphs", Part::held_out,
                    {
                        row("breadth_first", "breadth-first step", {120000, 10},
                            half_searched_graph, loops(breadth_first), &Kernels::breadth_first),
                        row("spread_labels", "connected components step", {200000, 4},
                            labelled_graph, loops(spread_labels), &Kernels::spread_labels),
                    });

} // namespace
} // namespace everyday::held_out_graphs
