"""The contests. A new one is a folder, a line in CMakeLists.txt, and a row here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    peer: str
    command: str  # The workload and its arguments.
    tenfold: str = ""  # Its arguments for ten times the work, or for a tenth.

    @property
    def workload(self) -> str:
        return self.command.split()[0]

    @property
    def arguments(self) -> list[str]:
        return self.command.split()[1:]


CPU_ROWS = [
    Row("product_1000", "float product, n = 1000", "OpenBLAS", "products plain 1000", "plain 2155"),
    Row("product_1536", "float product, n = 1536", "OpenBLAS", "products plain 1536"),
    Row("product_3001", "float product, n = 3001", "OpenBLAS", "products plain 3001"),
    Row("dense_layer", "transposed operand, bias and clamp, n = 1536", "OpenBLAS and a loop",
        "products dense 1536"),
    Row("double_product", "double product, left transposed, n = 1200", "OpenBLAS",
        "products double 1200"),
    Row("blocked_product", "float product blocked by hand, n = 1024", "OpenBLAS",
        "products blocked 1024"),
    Row("plain_opencl", "float product, n = 1024, through OpenCL", "plain OpenCL",
        "opencl product 1024"),
    Row("blocked_opencl", "the same, blocked by hand", "OpenCL with barriers",
        "opencl blocked 1024"),
    Row("min_plus", "min-plus product, n = 1000", "ISPC", "min_plus 1000", "2155"),
    Row("path_tracer", "path tracer, 100 spheres, 24 samples", "ISPC",
        "path_tracer 100 256 24", "100 810 24"),
    Row("mandelbrot", "Mandelbrot", "ISPC", "mandelbrot 1536", "4857"),
    Row("distance_field", "marching a distance field", "ISPC", "distance_field 1024", "3238"),
    *(Row(f"convolution_{n}", f"{n} x {n} convolution", "ISPC, border split by hand",
          f"convolution {n} 2000", f"{n} 6325") for n in (5, 7, 9)),
    Row("n_body", "n-body forces, 10,000 bodies", "ISPC", "n_body 10000", "31623"),
    Row("black_scholes", "Black-Scholes, 4 million options", "ISPC",
        "black_scholes 4000000", "40000000"),
    Row("saxpy_in_place", "y = a * x + y, 100 million floats", "OpenMP",
        "streams in_place 100000000", "in_place 10000000"),
    Row("saxpy_returned", "a * x + y as a new array", "OpenMP, into an old array",
        "streams returned 100000000", "returned 10000000"),
    Row("transpose", "transpose, 6000 x 6000", "OpenMP, blocked", "streams transpose 6000"),
    Row("neighbours", "neighbours of 30,000 points", "ISPC", "neighbours 30000", "9487"),
    Row("sum", "sum of 100 million floats", "OpenMP SIMD",
        "reductions sum 100000000", "sum 10000000"),
    Row("histogram_even", "256-bin histogram, even", "OpenMP, private bins",
        "reductions even 100000000", "even 10000000"),
    Row("histogram_skewed", "256-bin histogram, 90% in one bin", "OpenMP, private bins",
        "reductions skewed 100000000"),
    Row("keep", "keeping 1% of 100 million values", "serial std::copy_if",
        "reductions keep 100000000", "keep 10000000"),
    Row("sort", "sorting 10 million floats", "serial std::sort",
        "algorithms sort 10000000", "sort 1000000"),
    Row("scan", "running totals of 50 million floats", "a copy, with OpenMP",
        "algorithms scan 50000000", "scan 5000000"),
    Row("tensor_products", "32 products of 256 x 256, in four dimensions", "the same in three",
        "tensors products 256"),
    Row("tensor_slices", "the same products, of slices", "the same without", "tensors slices 256"),
    Row("tensor_layer", "3 x 3 layer of 32 channels, 8 pictures of 64 x 64",
        "a call for each picture", "tensors layer 64"),
    Row("tensor_batches", "the same layer", "--disable=batches", "tensors batches 64"),
    Row("tensor_flat", "a map over flat(), 8 million floats", "the same over an Array",
        "tensors flat 200"),
    Row("tensor_halves", "scaling 4 million halves", "F16C intrinsics, with OpenMP",
        "tensors halves 4000000"),
    Row("mesh_inside", "closest hits inside 360,000 triangles", "Embree, robust",
        "mesh inside 300 1000000", "inside 300 100000"),
    Row("mesh_outside", "closest hits from outside them", "Embree, robust",
        "mesh outside 300 1000000"),
    Row("mesh_build", "building their tree", "Embree, robust",
        "mesh build 300 1000", "build 949 1000"),
    Row("rays_camera", "camera rays, 124,000 irregular triangles", "Embree's best",
        "rays camera 124000 1024"),
    Row("rays_shadow", "shadow rays from their hits", "Embree's best", "rays shadow 124000 1024"),
    Row("rays_bounce", "bounced rays from their hits", "Embree's best", "rays bounce 124000 1024"),
    Row("rays_copies", "camera rays among 10,000 copies", "Embree's best",
        "rays camera 5000 768 10000"),
    Row("rays_copies_bounce", "bounced rays among them", "Embree's best",
        "rays bounce 5000 512 10000"),
    Row("rays_packets", "camera rays in packets", "--disable=packets", "rays packets 124000 1024"),
    Row("rays_squares", "packets that are squares", "--disable=squares",
        "rays squares 124000 1024"),
    Row("mesh_nearest", "nearest points on 124,000 triangles", "Embree's point query",
        "rays nearest 124000 200"),
    Row("mesh_refit", "refitting their tree", "our own build", "rays refit 124000 64"),
    Row("scene_terrace", "scene_tracer, its terrace", "C++, Embree and OpenMP",
        "scene_tracer terrace 320 8"),
    Row("scene_room", "scene_tracer, a closed room", "C++, Embree and OpenMP",
        "scene_tracer room 240 8"),
    Row("ray_hits", "hits of 10,000 rays on each of 7,020 triangles", "ISPC",
        "ray_hits 10000 3", "1000 3"),
    Row("jacobi_in_place", "1,000 Jacobi steps, 128 x 128", "serial or OpenMP",
        "small_calls in_place 128"),
    Row("jacobi_returned", "the same, each step a new array", "serial or OpenMP, into an old one",
        "small_calls returned 128"),
    Row("tiny_call", "500 calls on 16 elements, through OpenCL",
        "bare OpenCL launch and wait", "opencl tiny 16"),
]

GPU_ROWS = [
    *(Row(f"product_{n}", f"float product, n = {n}", "CLBlast", f"clblast plain {n}")
      for n in (1000, 1536, 3001, 8192)),
    Row("dense_layer", "transposed operand, bias and clamp, n = 4096", "CLBlast and a kernel",
        "clblast dense 4096"),
    Row("double_product", "double product, left transposed, n = 4096", "CLBlast",
        "clblast double 4096"),
    Row("plain_opencl", "float product, n = 4096", "plain OpenCL", "opencl product 4096"),
    Row("bandwidth_sum", "sum of 16384 x 16384 floats", "the device's copy", "bandwidth sum 16384"),
    Row("bandwidth_stencil", "ten steps of a 5-point stencil, 8192 x 8192", "the device's copy",
        "bandwidth stencil 8192"),
    CPU_ROWS[-1],
]
