#include "everyday/driver/table.hh"
#include "gen/HeldOutGraphs.hh"

#include <bit>

namespace everyday::held_out_graphs {
namespace {

using Kernels = HeldOutGraphs;

using Word = std::uint32_t;

void recolour(int nodes, int, In<int> starts, In<int> neighbours, In<int> colours, Out<int> next) {
#pragma omp parallel for
    for (int node = 0; node < nodes; ++node) {
        std::uint64_t taken = 0;
        for (int edge = starts[node]; edge < starts[node + 1]; ++edge)
            taken |= std::uint64_t{1} << colours[neighbours[edge]];
        next[node] = std::countr_one(taken);
    }
}

int words_for(int nodes) { return (nodes + 31) / 32; }

void two_hops(int nodes, int, In<Word> links, Out<Word> reached) {
    const int words = words_for(nodes);
#pragma omp parallel for
    for (int node = 0; node < nodes; ++node) {
        const Word* own = links + node * words;
        Word* out = reached + node * words;
        std::copy_n(own, words, out);
        for (int via = 0; via < nodes; ++via)
            if (own[via / 32] >> via % 32 & 1)
                for (int word = 0; word < words; ++word) out[word] |= links[via * words + word];
    }
}

void relax_vertices(int count, int, In<int> starts, In<int> neighbours, In<float3> places,
                    Out<float3> next) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) {
        float3 total{0, 0, 0};
        for (int edge = starts[i]; edge < starts[i + 1]; ++edge)
            total = total + places[neighbours[edge]];
        next[i] = places[i] * 0.5F + total * (0.5F / (starts[i + 1] - starts[i]));
    }
}

auto coloured_graph(int nodes, int mean_degree) {
    const Pattern graph = sparse_pattern(nodes, mean_degree, nodes);
    return Inputs(graph.starts, graph.columns, indices(nodes, 12)).to(Ints(nodes));
}

auto matrix_of_bits(int nodes, int degree) {
    Array2D<Word> links(nodes, words_for(nodes));
    for (int node = 0; node < nodes; ++node)
        for (const int other : indices(degree, nodes))
            links.set(node, other / 32, links.get(node, other / 32) | Word{1} << other % 32);
    return Inputs(links).to(Array<Word>(nodes * words_for(nodes)));
}

auto rough_mesh(int count, int mean_degree) {
    const Pattern graph = sparse_pattern(count, mean_degree, 400);
    return Inputs(graph.starts, graph.columns, randomised(Array<float3>(count)))
        .to(Array<float3>(count));
}

const Family family("graphs", Part::held_out,
                    {
                        row("recolour", "greedy colouring step", {100000, 12}, coloured_graph,
                            loops(recolour), &Kernels::recolour),
                        row("two_hops", "square of a matrix of bits", {1500, 30}, matrix_of_bits,
                            loops(two_hops), &Kernels::two_hops),
                        row("relax_vertices", "Laplacian smoothing of a mesh", {150001, 6},
                            rough_mesh, loops(relax_vertices), &Kernels::relax_vertices),
                    });

} // namespace
} // namespace everyday::held_out_graphs
