#include "gen/Graphs.hh"
#include "everyday/driver/table.hh"

namespace everyday::graphs {
namespace {

void page_rank(int nodes, int, In<int> starts, In<int> sources, In<int> degrees, In<float> ranks,
               Out<float> next) {
#pragma omp parallel for
    for (int node = 0; node < nodes; ++node) {
        float total = 0;
        for (int edge = starts[node]; edge < starts[node + 1]; ++edge)
            total += ranks[sources[edge]] / degrees[sources[edge]];
        next[node] = 0.15F / nodes + 0.85F * total;
    }
}

void floyd_warshall(int n, In<int> lengths, int via, Out<int> next) {
#pragma omp parallel for
    for (int row = 0; row < n; ++row)
        for (int col = 0; col < n; ++col)
            next[row * n + col] =
                std::min(lengths[row * n + col], lengths[row * n + via] + lengths[via * n + col]);
}

void bellman_ford(int nodes, int count, In<int2> edges, In<float> lengths, In<float> before,
                  Out<float> after) {
#pragma omp parallel for reduction(min : after[:nodes])
    for (int i = 0; i < count; ++i)
        after[edges[i].y] = std::min(after[edges[i].y], before[edges[i].x] + lengths[i]);
}

void triangles(int nodes, int, In<int> starts, In<int> neighbours, Out<int> result) {
    int count = 0;
#pragma omp parallel for reduction(+ : count)
    for (int node = 0; node < nodes; ++node)
        for (int edge = starts[node]; edge < starts[node + 1]; ++edge) {
            const int other = neighbours[edge];
            for (int i = starts[node], j = starts[other];
                 i < starts[node + 1] && j < starts[other + 1];) {
                const int a = neighbours[i], b = neighbours[j];
                count += a == b;
                i += a <= b;
                j += b <= a;
            }
        }
    *result = count;
}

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

auto links_and_ranks(int nodes, int mean_degree) {
    const Pattern links = sparse_pattern(nodes, mean_degree, nodes);
    Ints degrees(nodes);
    for (const int source : links.columns) ++degrees.ptr()[source];
    return Inputs(links.starts, links.columns, degrees, randomised(Floats(nodes), 0, 2.0 / nodes))
        .to(Floats(nodes));
}

auto edges_and_distances(int nodes, int count) {
    const Floats distances = randomised(Floats(nodes), 0, 100);
    return Inputs(randomised(Array<int2>(count), 0, nodes), randomised(Floats(count), 1, 10),
                  distances)
        .to(distances);
}

auto clustered_graph(int nodes, int mean_degree) {
    const Pattern graph = sparse_pattern(nodes, mean_degree, 50);
    return Inputs(graph.starts, graph.columns).to(Ints(1));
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

const Family family(
    "graphs", Part::tuning,
    {
        row("page_rank", "PageRank step", {100000, 8}, links_and_ranks, loops(page_rank),
            &Graphs::page_rank),
        row(
            "floyd_warshall", "Floyd-Warshall step", {1700},
            [](int n) {
                return Inputs(randomised(Array2D<int>(n, n), 1, 1000), n / 3).to(Ints(n * n));
            },
            loops(floyd_warshall), &Graphs::floyd_warshall),
        row("bellman_ford", "relaxing every edge", {50000, 800000}, edges_and_distances,
            loops(bellman_ford), &Graphs::bellman_ford)
            .within({0, 0}),
        row("triangles", "counting triangles", {5000, 10}, clustered_graph, loops(triangles),
            &Graphs::triangles),
        row("breadth_first", "breadth-first step", {120000, 10}, half_searched_graph,
            loops(breadth_first), &Graphs::breadth_first),
        row("spread_labels", "connected components step", {200000, 4}, labelled_graph,
            loops(spread_labels), &Graphs::spread_labels),
    });

} // namespace
} // namespace everyday::graphs
