/* SPDX-License-Identifier: BSD-3-Clause */
/* Runs a design of clsweep in your own program. docs/library.md is its manual.
 *
 * No function throws or aborts. One that fails returns a status, and clsweep_error() says why. A
 * handle serves one thread at a time, and separate handles may serve separate threads. The
 * process keeps its signal handlers and its environment. After a fork, the child is refused. */
#ifndef CLSWEEP_H
#define CLSWEEP_H

#include <CL/cl.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */

typedef enum {
  CLSWEEP_OK,
  CLSWEEP_REFUSED,     /* An argument, or a file of the design, is not what it must be. */
  CLSWEEP_UNSUPPORTED, /* The design is sound, but not for this device or this problem. */
  CLSWEEP_OUT_OF_MEMORY,
  CLSWEEP_FAILED /* The driver or the system reported an error. */
} clsweep_status;

typedef enum {
  CLSWEEP_U8,
  CLSWEEP_U16,
  CLSWEEP_U32,
  CLSWEEP_U64,
  CLSWEEP_I8,
  CLSWEEP_I16,
  CLSWEEP_I32,
  CLSWEEP_I64,
  CLSWEEP_F16,
  CLSWEEP_F32,
  CLSWEEP_F64
} clsweep_type;

typedef struct {
  const char* name;
  int64_t value;
} clsweep_size;

/* An operand in the host's memory, in row-major order. Only an output's elements are written. */
typedef struct {
  const char* name;
  clsweep_type type;
  const void* elements;
  size_t count;
} clsweep_array;

/* An operand on the device. It starts at the beginning of the buffer, which may be longer. */
typedef struct {
  const char* name;
  cl_mem buffer;
} clsweep_buffer;

/* A matrix in compressed sparse rows, as a program has it. Indices may be of any integer type. The
 * columns of a row may come in any order, and entries at one place are added. */
typedef struct {
  int64_t rows, cols, entries;
  clsweep_type start_type;
  const void* starts; /* There are rows + 1. */
  clsweep_type column_type;
  const void* columns;
  clsweep_type value_type;
  const void* values;
  int base;      /* The first row, column and entry have the index 0, or 1 as in Fortran. */
  int transpose; /* If it is nonzero, the transpose is bound. That also serves a matrix in CSC. */
} clsweep_csr;

typedef struct clsweep_kernel clsweep_kernel;

/* Returns the message of this thread's last failure. The text is valid until the next failure. */
const char* clsweep_error(void);

/* Sets the environment variables under which a sweep measures, unless they are set. A program that
 * has its own queue calls this before its first OpenCL call, and before it starts threads. */
void clsweep_set_driver_defaults(void);

/* Lets clsweep_call run a small product on the calling thread, if a measurement shows that PoCL's
 * threads take longer to wake. Up to three helpers then spin for a millisecond after each call.
 * Call it before any handle is opened. From then on PoCL offers this process two devices for the
 * CPU, the single-threaded one first, and none for other hardware. */
void clsweep_allow_calling_thread(void);

/* Builds the design in `folder` for the device and the context of your queue. */
clsweep_status clsweep_open(const char* folder, cl_command_queue queue, clsweep_kernel** kernel);

/* Builds the design with a queue of its own, on the `device` that --device would name. NULL
 * selects the first device that suits the design. */
clsweep_status clsweep_open_on_device(const char* folder, const char* device,
                                      clsweep_kernel** kernel);

/* Builds the default design of spmv in CLSWEEP_F32 or CLSWEEP_F64, which needs no sweep. Give a
 * queue, or a device as above, or NULL for both. */
clsweep_status clsweep_open_default(clsweep_type precision, cl_command_queue queue,
                                    const char* device, clsweep_kernel** kernel);

/* Frees the handle. Work that is enqueued still completes. NULL is ignored. */
void clsweep_close(clsweep_kernel* kernel);

/* The queue and the description live as long as the handle. The description is JSON, and lists
 * the design's operands. */
cl_command_queue clsweep_queue(const clsweep_kernel* kernel);
const char* clsweep_describe(const clsweep_kernel* kernel);

/* Sets the problem: its sizes, and the operands that stay fixed from call to call. It checks their
 * indices and copies them into the design's layout. If it fails, the earlier problem stays. The
 * first time, a design of spmv or spmm is also tested against a plain product, and is unsupported
 * if it fails. */
clsweep_status clsweep_bind(clsweep_kernel* kernel, const clsweep_size* sizes, size_t size_count,
                            const clsweep_array* fixed, size_t fixed_count);

/* Binds a matrix as the operands Ap, Aj and Ax. `sizes` has any others, such as n of spmm. Later
 * values of Ax come in the order of `matrix`. */
clsweep_status clsweep_bind_csr(clsweep_kernel* kernel, const clsweep_csr* matrix,
                                const clsweep_size* sizes, size_t size_count);

/* Checks one operand's indices as clsweep_bind would, as far as these sizes tell, and binds
 * nothing. */
clsweep_status clsweep_check(const clsweep_kernel* kernel, const clsweep_size* sizes,
                             size_t size_count, const clsweep_array* indices);

/* Replaces a fixed operand's values, and keeps the structure. Work that is enqueued is not
 * affected. Values that lack a property on which the layout relies are laid out anew. */
clsweep_status clsweep_update(clsweep_kernel* kernel, const clsweep_array* values);

/* Copies a fixed operand's current values into `elements`. Indices cannot be read back. */
clsweep_status clsweep_read(clsweep_kernel* kernel, const char* name, clsweep_type type,
                            void* elements, size_t count);

/* With a nonzero `overwrite`, outputs start from zero in later calls: y = A x, not y += A x. */
clsweep_status clsweep_set_overwrite(clsweep_kernel* kernel, int overwrite);

/* Enqueues one application on a buffer for each operand that is not fixed. It does not block,
 * unless the design must read a flag between its rounds, as bfs does. The events are as in
 * clEnqueueNDRangeKernel. */
clsweep_status clsweep_enqueue(clsweep_kernel* kernel, const clsweep_buffer* buffers,
                               size_t buffer_count, cl_uint wait_count, const cl_event* wait_list,
                               cl_event* done);

/* Runs one application on host arrays, and waits for it. A CPU uses an array in place if it is
 * aligned like a buffer. The built-in variants for CPUs read inputs at any address. */
clsweep_status clsweep_call(clsweep_kernel* kernel, const clsweep_array* arrays, size_t count);

/* Computes the features that `clsweep pick` uses for a CSR matrix, as JSON. The text is valid
 * until the thread's next call of this function. */
clsweep_status clsweep_features(int32_t rows, int32_t cols, const int32_t* starts,
                                const int32_t* columns, const char** features);

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
