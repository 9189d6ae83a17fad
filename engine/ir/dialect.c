/* CUDA C++ as NVRTC takes it with no headers, and OpenCL C 1.2. */
#include "engine/ir/print.h"

const Dialect dialect_cuda = {
    .types = {"unsigned short", "float", "double", "int", "long long"},
    .unsigned_types = {"unsigned", "unsigned long long"},
    /* The compiler must not see that this is the same in each pass, or it keeps one pass's twiddles
     * for a later one, which can double the registers. */
    .prelude = "__device__ inline int thread_index() {\n"
               "  int index;\n"
               "  asm volatile(\"mov.u32 %0, %%tid.x;\" : \"=r\"(index));\n"
               "  return index;\n"
               "}\n",
    .preludes = {[IR_HALF] = "__device__ inline float widen(unsigned short h) {\n"
                             "  float f;\n"
                             "  asm(\"cvt.f32.f16 %0, %1;\" : \"=f\"(f) : \"h\"(h));\n"
                             "  return f;\n"
                             "}\n"
                             "__device__ inline unsigned short narrow(float f) {\n"
                             "  unsigned short h;\n"
                             "  asm(\"cvt.rn.f16.f32 %0, %1;\" : \"=h\"(h) : \"f\"(f));\n"
                             "  return h;\n"
                             "}\n"
                             "__device__ inline float2 widen(ushort2 h) {\n"
                             "  return make_float2(widen(h.x), widen(h.y));\n"
                             "}\n"
                             "__device__ inline ushort2 narrow(float2 f) {\n"
                             "  return make_ushort2(narrow(f.x), narrow(f.y));\n"
                             "}\n"},
    .header = "extern \"C\" __global__ void __launch_bounds__($1)",
    .resident_header = "extern \"C\" __global__ void __launch_bounds__($1, $2)",
    .function = "__device__ __forceinline__",
    .parameter = "$1 *$3$2",
    .restricted = "__restrict__ ",
    .settled = "",
    .parameter_setup = "",
    .shared_array = "  extern __shared__ __align__(16) $1 $2[];\n",
    .spaces = {"", "", ""},
    .pair = "make_$12($2, $3)",
    .load_half = {"widen(*($1))", "widen(*(const ushort2 *)($1))"},
    .store_half = {"*($1) = narrow($2)", "*(ushort2 *)($1) = narrow($2)"},
    .load = {"*($1)", "__ldcs($1)", "fetch($1)", "fetch_streamed($1)"},
    .prefetching_prelude =
        "#define FETCH(name, hints, type, suffix, operands, place, ...) \\\n"
        "  __device__ inline type name(const type *at) { \\\n"
        "    type value; \\\n"
        "    asm volatile(\"ld.global\" hints suffix \" \" operands \", [\" place \"];\" \\\n"
        "                 : __VA_ARGS__ : \"l\"(__cvta_generic_to_global(at))); \\\n"
        "    return value; \\\n"
        "  }\n"
        "#define FETCHES(name, hints) \\\n"
        "  FETCH(name, hints, float, \".f32\", \"%0\", \"%1\", \"=f\"(value)) \\\n"
        "  FETCH(name, hints, double, \".f64\", \"%0\", \"%1\", \"=d\"(value)) \\\n"
        "  FETCH(name, hints, float2, \".v2.f32\", \"{%0, %1}\", \"%2\", \"=f\"(value.x), "
        "\"=f\"(value.y)) \\\n"
        "  FETCH(name, hints, double2, \".v2.f64\", \"{%0, %1}\", \"%2\", \"=d\"(value.x), "
        "\"=d\"(value.y))\n"
        "FETCHES(fetch, \".L2::256B\")\n"
        "FETCHES(fetch_streamed, \".cs.L2::256B\")\n",
    .store_streamed = "__stcs($1, $2)",
    /* Release and acquire reach the other threads' accesses through the barriers. */
    .counting_prelude =
        "__device__ inline int draw_ticket(int *counter) {\n"
        "  __shared__ int ticket;\n"
        "  if (threadIdx.x == 0) ticket = atomicAdd(counter, 1);\n"
        "  __syncthreads();\n"
        "  return ticket;\n"
        "}\n"
        "__device__ inline void signal_count(int *counter) {\n"
        "  __syncthreads();\n"
        "  if (threadIdx.x == 0)\n"
        "    asm volatile(\"red.release.gpu.global.add.s32 [%0], 1;\"\n"
        "                 :: \"l\"(__cvta_generic_to_global(counter)) : \"memory\");\n"
        "}\n"
        "__device__ inline void await_count(int *counter, int count) {\n"
        "  for (int seen = 0; threadIdx.x == 0 && seen < count;)\n"
        "    asm volatile(\"ld.acquire.gpu.global.s32 %0, [%1];\"\n"
        "                 : \"=r\"(seen) : \"l\"(__cvta_generic_to_global(counter)) : "
        "\"memory\");\n"
        "  __syncthreads();\n"
        "}\n",
    /* Asynchronous stores count their own bytes at the receiver, and the fences cover shared memory
     * alone. A cluster barrier with release ordering would wait for global memory too. */
    .cluster_prelude =
        "__shared__ unsigned long long arrivals;\n"
        "__device__ inline unsigned near(const void *shared) {\n"
        "  return __cvta_generic_to_shared(shared);\n"
        "}\n"
        "__device__ inline unsigned far(int block, const void *shared) {\n"
        "  unsigned address;\n"
        "  asm(\"mapa.shared::cluster.u32 %0, %1, %2;\" : \"=r\"(address) : \"r\"(near(shared)), "
        "\"r\"(block));\n"
        "  return address;\n"
        "}\n"
        "__device__ inline void offer_tile(int exchange, int bytes) {\n"
        "  if (threadIdx.x == 0 && exchange == 0)\n"
        "    asm volatile(\"mbarrier.init.shared.b64 [%0], 1; "
        "fence.mbarrier_init.release.cluster;\"\n"
        "                 :: \"r\"(near(&arrivals)) : \"memory\");\n"
        "  if (exchange == 0) __syncwarp();\n" /* a whole warp seems to initialise, to racecheck */
        "  if (threadIdx.x == 0)\n"
        "    asm volatile(\"mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;\"\n"
        "                 :: \"r\"(near(&arrivals)), \"r\"(bytes) : \"memory\");\n"
        "  asm volatile(\"fence.release.sync_restrict::shared::cta.cluster;\"\n"
        "               \"barrier.cluster.arrive.relaxed.aligned;\" ::: \"memory\");\n"
        "}\n"
        "__device__ inline void meet_cluster() {\n"
        "  asm volatile(\"barrier.cluster.wait.aligned;\" ::: \"memory\");\n"
        "}\n"
        "#define SEND(type, suffix, operands, ...) \\\n"
        "  __device__ inline void send(int block, void *place, type value) { \\\n"
        "    asm volatile(\"st.async.shared::cluster.mbarrier::complete_tx::bytes\" suffix \\\n"
        "                 \" [%0], \" operands \", [%1];\" \\\n"
        "                 :: \"r\"(far(block, place)), \"r\"(far(block, &arrivals)), __VA_ARGS__); "
        "\\\n"
        "  }\n"
        "SEND(float, \".f32\", \"%2\", \"f\"(value))\n"
        "SEND(double, \".f64\", \"%2\", \"d\"(value))\n"
        "SEND(float2, \".v2.f32\", \"{%2, %3}\", \"f\"(value.x), \"f\"(value.y))\n"
        "SEND(double2, \".v2.f64\", \"{%2, %3}\", \"d\"(value.x), \"d\"(value.y))\n"
        "__device__ inline void receive_tile(int exchange) {\n"
        "  if (threadIdx.x == 0)\n"
        "    asm volatile(\"{ .reg .pred done; again:\"\n"
        "                 \"mbarrier.try_wait.parity.relaxed.cluster.shared.b64 done, [%0], %1;\"\n"
        "                 \"@!done bra again; }\"\n"
        "                 \"fence.acquire.sync_restrict::shared::cluster.cluster;\"\n"
        "                 :: \"r\"(near(&arrivals)), \"r\"(exchange % 2) : \"memory\");\n"
        "  __syncthreads();\n"
        "}\n",
    /* The instruction takes whole, aligned pieces of 16 bytes. */
    .fetching_prelude =
        "__device__ inline void read_ahead(const void *from, unsigned bytes) {\n"
        "  unsigned long long start = __cvta_generic_to_global(from);\n"
        "  unsigned skipped = -start % 16;\n"
        "  asm volatile(\"cp.async.bulk.prefetch.L2.global [%0], %1;\"\n"
        "               :: \"l\"(start + skipped), \"r\"((bytes - skipped) / 16 * 16));\n"
        "}\n",
    .join = "asm volatile(\"griddepcontrol.wait;\" ::: \"memory\")",
    /* Only a branch holds arithmetic back. This one is never taken, since a grid has one layer. */
    .fences = {"__syncwarp(__activemask())",
               "asm volatile(\"{ .reg .pred never; .reg .u32 layers; again: "
               "mov.u32 layers, %nctaid.z;\"\n"
               "  \"setp.gt.u32 never, layers, 1; @never bra again; }\" ::: \"memory\")"},
    .thread = "thread_index()",
    .block = "blockIdx.x",
    .barrier = "__syncthreads()",
    .rolled_loop = "#pragma unroll 1\n",
};

/* A cl_mem has no pointer arithmetic on the host, so each buffer comes with a byte offset. */
const Dialect dialect_opencl = {
    .types = {"half", "float", "double", "int", "long"},
    .unsigned_types = {"uint", "ulong"},
    /* PoCL 3.1 garbles vectors of conditions that live across a barrier. On a CPU the driver sets
     * HIDDEN to volatile, so that the compiler can neither keep what it computed from the thread's
     * index nor put off a choice that long. */
    .prelude = "#ifndef HIDDEN\n"
               "#define HIDDEN\n"
               "#endif\n"
               "static int thread_index(void) {\n"
               "  HIDDEN int index = get_local_id(0);\n"
               "  return index;\n"
               "}\n",
    .preludes = {[IR_DOUBLE] = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"},
    .header = "__kernel __attribute__((reqd_work_group_size($1, 1, 1))) void",
    .resident_header = "__kernel __attribute__((reqd_work_group_size($1, 1, 1))) void",
    .function = "static",
    .parameter = "__global char *$3$2_base, ulong $2_offset",
    .restricted = "restrict ",
    .settled = "HIDDEN ",
    .parameter_setup = "  $1 *$2 = ($1 *)($2_base + $2_offset);\n",
    .shared_array = "  __local $1 $2[$3] __attribute__((aligned(16)));\n",
    .spaces = {"__global ", "__global ", "__local "},
    .pair = "($12)($2, $3)",
    .load_half = {"vload_half(0, $1)", "vloada_half2(0, $1)"},
    .store_half = {"vstore_half_rte($2, 0, $1)", "vstorea_half2_rte($2, 0, $1)"},
    .load = {"*($1)", "*($1)", "*($1)", "*($1)"},
    .prefetching_prelude = "",
    .store_streamed = "*($1) = $2",
    .fences = {"", ""},
    .thread = "thread_index()",
    .block = "get_group_id(0)",
    /* An upload in place must have read global memory before any thread writes it. */
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
    .rolled_loop = "",
};
