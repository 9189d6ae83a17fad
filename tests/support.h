/* What the cmocka tests share: a scratch folder, shell commands, and assertions that say why. */
#pragma once

#include "base/array.h"
#include "base/text.h"
#include "engine/plan/problem.h"
#include "tests/cases.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* A test that starts in an empty folder of its own, which is also its home. */
#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)
int scratch_enter(void **state);
int scratch_leave(void **state);

/* cmocka's failures jump out of the test, but do not tell the compiler so. */
_Noreturn void support_fail(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);
#define FAIL_TEST(...) support_fail(__FILE__, __LINE__, __VA_ARGS__)

/* For a call that leaves its cause in a local `error`. */
#define ASSERT_OK(call) ((call) ? (void)0 : FAIL_TEST("%s", error.message))

#define ASSERT_HAS(text, part) support_assert_has(text, part, true, __FILE__, __LINE__)
#define ASSERT_LACKS(text, part) support_assert_has(text, part, false, __FILE__, __LINE__)
void support_assert_has(const char *text, const char *part, bool wanted, const char *file,
                        int line);

/* Runs a shell command, which must end with `status`. Returns its output and messages, valid until
 * the next command. In it, `honefft` is the program on the faulty interpreter (faults.h), and
 * $PROGRAM is the real one. */
#define SHELL(status, ...) support_shell(__FILE__, __LINE__, status, __VA_ARGS__)
const char *support_shell(const char *file, int line, int status, const char *format, ...)
    PRINTF_LIKE(4);

void support_write(const char *path, const char *text);

/* How often `part` occurs. */
int support_count(const char *text, const char *part);

Request support_request(const char *format, ...) PRINTF_LIKE(1);

/* Lowers a recipe that is given as JSON with single quotes. */
bool support_lower(Lowered *lowered, const Request *request, const char *recipe,
                   const Limits *limits, Error *error);

/* Lowers such a recipe for the large interpreter, runs it through `driver`, and checks it in full
 * and as a plan does. */
bool support_check(Lowered *lowered, const Driver *driver, const char *problem, const char *recipe,
                   Error *error);

/* Stores the heuristic's recipe as wisdom in the user's folder, with cuFFT's time over its own. */
void support_store_default(const Device *device, const Request *request, double rival_ratio);

/* Runs `work` on four threads at once. Each must return the context. */
void support_in_threads(void *(*work)(void *context), void *context);

/* `work` must print nothing, and leave the locale and the signal handlers as they are. */
void support_assert_quiet(void (*work)(void));

/* An open device among cases_drivers. */
Device support_device(const char *id);
