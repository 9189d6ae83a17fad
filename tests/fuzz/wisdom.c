/* libFuzzer's target for the wisdom reader, up to the generator. What it accepts must survive being
 * saved, and a legal recipe must give a kernel. */
#include "tests/cases.h"
#include "tuner/upkeep.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

static void use_entry(const Entry *entry) {
    static Lowered lowered;
    Device device;
    Request request;
    Error error;
    if (!device_find(&device, cases_drivers(), "interpreter:0", &error) ||
        !upkeep_lower(&device, entry, &request, &lowered, &error))
        return;
    for (Subject subject = {&device, &lowered, 0, -1}; subject_next(&subject);) {
        Text source = {0};
        if (!image_source(&subject, &source, &error))
            abort();
        text_free(&source);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    Document document;
    Document again = {0};
    Text saved = {0};
    Error error;
    if (document_parse(&document, (const char *)bytes, count, &error)) {
        if (!document_print(&document, &saved, &error) ||
            !document_parse(&again, saved.data, saved.length, &error) ||
            again.rows.count != document.rows.count)
            abort();
        for (size_t i = 0; i < document.rows.count; i++)
            use_entry(&document.rows.items[i].entry);
    }
    document_free(&document);
    document_free(&again);
    text_free(&saved);
    return 0;
}
