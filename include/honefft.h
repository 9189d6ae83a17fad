/* honefft: fast Fourier transforms on CUDA and OpenCL devices.
 *
 * Describe a problem, make a plan for your stream or queue, and execute it on your buffers.
 * Every call that can fail returns a status and, if given a hone_error, a message. */
#ifndef HONEFFT_H
#define HONEFFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HONE_VERSION "0.1.0"
#define HONE_API __attribute__((visibility("default")))

typedef enum hone_status {
    HONE_OK,
    HONE_INVALID,      /* the call is wrong: a malformed problem, a misaligned pointer, ... */
    HONE_UNSUPPORTED,  /* the call is valid, but this device or build cannot serve it */
    HONE_NO_MEMORY,    /* the host or the device is out of memory */
    HONE_DEVICE_ERROR, /* CUDA, OpenCL or their compilers failed */
    HONE_FILE_ERROR,   /* a file cannot be read or written */
    HONE_WRONG_RESULT  /* a result failed its check */
} hone_status;

typedef struct hone_error {
    hone_status status;
    char message[1024];
} hone_error;

/* Problems */

enum { HONE_MAX_RANK = 8, HONE_PROBLEM_TEXT = 768 };

typedef enum hone_kind {
    HONE_C2C,
    HONE_R2C,
    HONE_C2R,
    HONE_DCT1,
    HONE_DCT2,
    HONE_DCT3,
    HONE_DCT4,
    HONE_DST1,
    HONE_DST2,
    HONE_DST3,
    HONE_DST4,
    HONE_PER_AXIS, /* a cosine or sine kind for each axis, in axis_kind */
    HONE_CONV,     /* circular convolution: inverse(forward(x) times a spectrum) */
    HONE_RCONV     /* the same for real data, with a half spectrum */
} hone_kind;

typedef enum hone_precision { HONE_F32, HONE_F64, HONE_F16 } hone_precision;

typedef enum hone_norm { HONE_NORM_NONE, HONE_NORM_N, HONE_NORM_ORTHO } hone_norm;

/* Where one side's elements lie, in elements of that side. Zeros mean dense. */
typedef struct hone_layout {
    int64_t stride[HONE_MAX_RANK];
    int64_t distance; /* between batch items */
    int64_t offset;   /* skipped at the start of the buffer */
    /* Only so many exist along each axis: input is padded with zeros, and output cropped. */
    int64_t length[HONE_MAX_RANK];
} hone_layout;

/* Zero is the default of every field but rank and length. */
typedef struct hone_problem {
    hone_kind kind;
    int rank;
    int64_t length[HONE_MAX_RANK]; /* slowest axis first; the real lengths for r2c and c2r */
    hone_kind axis_kind[HONE_MAX_RANK];
    unsigned axes; /* bit i set: axis i is transformed; 0: all are */
    int64_t batch;
    hone_precision precision;
    hone_norm norm;
    hone_layout input, output;
    /* Of a convolution. A stride or distance of 0 shares it along an axis that is not transformed,
     * or among the batch. */
    hone_layout spectrum;
    bool inverse;       /* c2c with the positive exponent */
    bool inplace;       /* the output overwrites the input */
    bool planar;        /* complex data is two arrays: real parts and imaginary parts */
    bool unaligned;     /* real data need not be aligned as a complex number */
    bool destroy_input; /* the input may serve as workspace */
    bool spectra;       /* each batch item has its own spectrum, one after the other */
    bool correlate;     /* multiply by the spectrum's conjugate */
} hone_problem;

/* Reads a problem such as "r2c:96x96x96:batch=4". */
HONE_API hone_status hone_problem_parse(const char *text, hone_problem *problem, hone_error *error);

/* Writes the canonical spelling of a problem. */
HONE_API hone_status hone_problem_format(const hone_problem *problem, char text[HONE_PROBLEM_TEXT],
                                         hone_error *error);

/* Gives the bytes that each input and output buffer must hold (each plane, if planar). */
HONE_API hone_status hone_problem_bytes(const hone_problem *problem, size_t *input, size_t *output,
                                        hone_error *error);

/* The same for a convolution's spectrum; 0 for other kinds. */
HONE_API hone_status hone_spectrum_bytes(const hone_problem *problem, size_t *spectrum,
                                         hone_error *error);

/* Queues and buffers */

typedef enum hone_backend { HONE_CUDA = 1, HONE_OPENCL } hone_backend;

/* Where work runs. The caller keeps the stream or queue alive while a plan uses it. */
typedef struct hone_queue {
    hone_backend backend;
    void *handle; /* a cudaStream_t (NULL: the default stream) or an in-order cl_command_queue */
    int device;   /* CUDA only: the stream's device */
} hone_queue;

typedef struct hone_buffer {
    void *memory;  /* a device pointer or a cl_mem */
    size_t offset; /* in bytes */
} hone_buffer;

typedef struct hone_buffers {
    hone_buffer input, output;           /* in place: leave output empty, or repeat input */
    hone_buffer input_imag, output_imag; /* the second plane of a planar complex side */
    hone_buffer workspace;               /* empty: the plan's own */
    hone_buffer spectrum, spectrum_imag; /* of a convolution */
    hone_buffer load_data, store_data;   /* what the callbacks see as `data`; may be empty */
} hone_buffers;

/* Plans */

typedef struct hone_plan hone_plan;

/* Statements that run on each element as it is loaded or stored. docs/callbacks.md has their
 * variables. */
typedef struct hone_callback {
    const char *source; /* NULL: none */
    bool raw;           /* they read the input, or write the output, themselves */
} hone_callback;

enum { HONE_MAX_CALLBACK = 1 << 16 }; /* characters */

/* Zero is the default of every field. */
typedef struct hone_options {
    const char *wisdom;    /* folders to search first, separated by ':' */
    bool no_wisdom;        /* use the built-in heuristic alone */
    bool caller_workspace; /* allocate no workspace: every execution brings one */
    size_t max_workspace;  /* use at most this many bytes of workspace; 1 allows none */
    int max_shared;        /* plan as if a block had only this many bytes of shared memory */
    int max_threads;       /* plan as if a block had only this many threads */
    hone_callback load, store;
} hone_options;

typedef enum hone_origin {
    HONE_ORIGIN_DEFAULT, /* the built-in heuristic */
    HONE_ORIGIN_SIMILAR, /* wisdom for a similar problem */
    HONE_ORIGIN_WISDOM   /* wisdom for this problem */
} hone_origin;

typedef struct hone_plan_info {
    hone_origin origin;
    const char *reason; /* which wisdom was used, or why none was; lives as long as the plan */
    int uploads;        /* the most that any axis needs */
    int64_t launches;   /* in one execution */
    size_t workspace_bytes;
} hone_plan_info;

/* Chooses a recipe and compiles its kernels. `options` may be NULL. */
HONE_API hone_status hone_plan_create(hone_plan **plan, const hone_problem *problem,
                                      hone_queue queue, const hone_options *options,
                                      hone_error *error);

/* Enqueues the transform on the plan's queue and returns without waiting. */
HONE_API hone_status hone_plan_execute(const hone_plan *plan, const hone_buffers *buffers,
                                       hone_error *error);

/* Enqueues it on another queue of the same device and context. The plan's own workspace belongs
 * to the plan's queue, so a plan that needs one must get it in `buffers`. */
HONE_API hone_status hone_plan_execute_on(const hone_plan *plan, hone_queue queue,
                                          const hone_buffers *buffers, hone_error *error);

/* Moves the plan and its workspace to another queue of the same device and context. The caller
 * orders the new queue after any execution that is still pending on the old one. */
HONE_API hone_status hone_plan_set_queue(hone_plan *plan, hone_queue queue, hone_error *error);

HONE_API hone_plan_info hone_plan_describe(const hone_plan *plan);

/* Frees a plan whose executions have finished. NULL is allowed. */
HONE_API void hone_plan_destroy(hone_plan *plan);

/* Gives the length for `axis`, at or above the problem's, at which the problem runs fastest on the
 * queue's device. The problem must have no strides or distances. `options` may be NULL. */
HONE_API hone_status hone_fast_length(const hone_problem *problem, int axis, hone_queue queue,
                                      const hone_options *options, int64_t *length,
                                      hone_error *error);

/* Wisdom in memory, so that one process can read it for many */

/* Gives the wisdom that plans on this queue's device would find, as the text of one wisdom file.
 * The caller frees it with free(). `options` may be NULL. */
HONE_API hone_status hone_wisdom_export(hone_queue queue, const hone_options *options, char **text,
                                        size_t *length, hone_error *error);

/* Makes such a text known to all later plans of this process, ahead of any file. */
HONE_API hone_status hone_wisdom_import(const char *text, size_t length, hone_error *error);

/* Frees imported wisdom, and the parsed files that the library keeps between plans. */
HONE_API void hone_wisdom_forget(void);

#ifdef __cplusplus
}
#endif

#endif
