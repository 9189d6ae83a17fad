/* Knobs are rows of tables, which the range check, the JSON form and the description all walk. */
#include "engine/plan/recipe.h"

#include "base/integer.h"

#include <inttypes.h>
#include <string.h>

static const char *const algorithm_names[] = {"radix", "rader", "bluestein", NULL};
static const char *const real_names[] = {"none", "packed", "paired", "callback", NULL};
static const char *const twiddle_names[] = {"partial", "table", "computed", NULL};
static const char *const switch_names[] = {"no", "yes", NULL};

enum { LIST_TEXT = 1024 };

/* An integer, a word from a list, or a list with its own spelling. A knob that is 0 is left out of
 * the stored form, so a new knob whose 0 is the old behaviour keeps stored recipes valid. */
typedef struct {
    const char *name;
    size_t at;
    int least, most;
    const char *const *words;
    void (*format)(const void *owner, char *text);
    bool (*parse)(const char *text, void *owner);
} Knob;

static void format_factors(const void *owner, char *text) {
    const AxisRecipe *axis = owner;
    for (int i = 0; i < axis->count; i++) {
        const Factor *factor = &axis->factors[i];
        text_extend(text, LIST_TEXT, "%s%" PRId64, i ? "*" : "", factor->length);
        if (factor->algorithm == ALGORITHM_RADIX)
            continue;
        text_extend(text, LIST_TEXT, "(%s", algorithm_names[factor->algorithm]);
        for (int j = 0; j < factor->count; j++)
            text_extend(text, LIST_TEXT, "%c%d", j ? '*' : ':', factor->radices[j]);
        text_extend(text, LIST_TEXT, ")");
    }
}

static bool skip(const char **text, const char *word) {
    bool found = strncmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

static bool parse_convolution(const char **text, Factor *factor) {
    factor->algorithm = skip(text, "rader:") ? ALGORITHM_RADER : ALGORITHM_BLUESTEIN;
    if (factor->algorithm == ALGORITHM_BLUESTEIN && !skip(text, "bluestein:"))
        return false;
    do {
        int64_t radix = 0;
        if (factor->count == MAX_RADICES || !text_scan_integer(text, &radix) || radix > MAX_RADIX)
            return false;
        factor->radices[factor->count++] = (int)radix;
    } while (skip(text, "*"));
    return skip(text, ")");
}

static bool parse_factors(const char *text, void *owner) {
    AxisRecipe *axis = owner;
    do {
        if (axis->count == MAX_FACTORS)
            return false;
        Factor *factor = &axis->factors[axis->count++];
        if (!text_scan_integer(&text, &factor->length) ||
            (skip(&text, "(") && !parse_convolution(&text, factor)))
            return false;
    } while (skip(&text, "*"));
    return !*text;
}

/* A slash stands for an exchange, in place of a comma. */
static void format_stages(const void *owner, char *text) {
    const UploadRecipe *upload = owner;
    for (int i = 0; i < upload->stage_count; i++)
        if (upload->stages[i] == STAGE_EXCHANGE)
            text_extend(text, LIST_TEXT, "/");
        else
            text_extend(text, LIST_TEXT, "%s%d",
                        i && upload->stages[i - 1] != STAGE_EXCHANGE ? "," : "", upload->stages[i]);
}

static bool parse_stages(const char *text, void *owner) {
    UploadRecipe *upload = owner;
    for (int64_t axis = STAGE_EXCHANGE; *text;) {
        if (upload->stage_count == MAX_STAGES)
            return false;
        if (skip(&text, "/"))
            axis = STAGE_EXCHANGE;
        else if ((axis != STAGE_EXCHANGE && !skip(&text, ",")) ||
                 !text_scan_integer(&text, &axis) || axis >= HONE_MAX_RANK)
            return false;
        upload->stages[upload->stage_count++] = (unsigned char)axis;
    }
    return true;
}

#define NUMBER(type, field, low, high)                                                             \
    { .name = #field, .at = offsetof(type, field), .least = (low), .most = (high) }
#define WORD(type, field, names, last)                                                             \
    { .name = #field, .at = offsetof(type, field), .most = (last), .words = (names) }

static const Knob axis_knobs[] = {
    {.name = "factors", .format = format_factors, .parse = parse_factors},
    WORD(AxisRecipe, real, real_names, REAL_CALLBACK),
    NUMBER(AxisRecipe, tail, 0, MAX_FACTORS - 1),
    WORD(AxisRecipe, halved, switch_names, 1),
    {0},
};

static const Knob upload_knobs[] = {
    {.name = "stages", .format = format_stages, .parse = parse_stages},
    NUMBER(UploadRecipe, lines, 1, 1 << 16),
    NUMBER(UploadRecipe, threads, 1, 1024),
    NUMBER(UploadRecipe, cluster, 0, 16),
    NUMBER(UploadRecipe, rounds, 0, MAX_ROUNDS),
    NUMBER(UploadRecipe, resident, 0, 32),
    WORD(UploadRecipe, twiddles, twiddle_names, TWIDDLES_COMPUTED),
    WORD(UploadRecipe, prefetch, switch_names, 1),
    NUMBER(UploadRecipe, ahead_kib, 0, 1 << 20),
    WORD(UploadRecipe, rolled, switch_names, 1),
    WORD(UploadRecipe, loads_first, switch_names, 1),
    WORD(UploadRecipe, stage_input, switch_names, 1),
    WORD(UploadRecipe, stage_output, switch_names, 1),
    {0},
};

static const Knob recipe_knobs[] = {
    NUMBER(Recipe, chunk_mib, 0, 1 << 20),
    NUMBER(Recipe, lag_kib, 0, 1 << 20),
    WORD(Recipe, streaming, switch_names, 1),
    WORD(Recipe, overlap, switch_names, 1),
    {0},
};

/* The arrays in a recipe. */
static const struct {
    const char *name, *item_name;
    const Knob *knobs;
    size_t count_at, items_at, item_size;
    int most;
} groups[] = {
    {"axes", "axis", axis_knobs, offsetof(Recipe, rank), offsetof(Recipe, axes), sizeof(AxisRecipe),
     HONE_MAX_RANK},
    {"uploads", "upload", upload_knobs, offsetof(Recipe, upload_count), offsetof(Recipe, uploads),
     sizeof(UploadRecipe), MAX_UPLOADS},
};

enum { GROUPS = 2 };

static int read_int(const void *owner, size_t at) {
    int value = 0;
    memcpy(&value, (const char *)owner + at, sizeof value);
    return value;
}

static size_t item_at(int group, int index) {
    return groups[group].items_at + (size_t)index * groups[group].item_size;
}

int64_t factor_span(const Factor *factor) {
    int64_t span = factor->algorithm == ALGORITHM_RADIX ? factor->length : 1;
    for (int i = 0; i < factor->count; i++)
        span = integer_capped_product(span, factor->radices[i]);
    return span;
}

int factor_stages(const Factor *factor) {
    return factor->algorithm == ALGORITHM_RADIX ? 1 : 2 * factor->count - 1;
}

bool factor_is_coprime(const Factor *factor) {
    for (int i = 0; i < factor->count; i++)
        for (int j = 0; j < i; j++)
            if (integer_gcd(factor->radices[i], factor->radices[j]) > 1)
                return false;
    return true;
}

const char *algorithm_name(Algorithm algorithm) {
    return algorithm_names[algorithm];
}

uint64_t recipe_hash(const Recipe *recipe) {
    uint64_t hash = TEXT_HASH_START;
    for (const Knob *knob = recipe_knobs; knob->name; knob++)
        hash = text_hash(hash, (const char *)recipe + knob->at, sizeof(int));
    for (const AxisRecipe *axis = recipe->axes; axis < recipe->axes + recipe->rank; axis++) {
        const int numbers[] = {axis->real, axis->tail, axis->halved, axis->count};
        hash = text_hash(hash, numbers, sizeof numbers);
        hash = text_hash(hash, axis->factors, (size_t)axis->count * sizeof(Factor));
    }
    return text_hash(hash, recipe->uploads, (size_t)recipe->upload_count * sizeof(UploadRecipe));
}

static bool check_knobs(const Knob *knob, const void *owner, Error *error) {
    for (; knob->name; knob++)
        if (!knob->format &&
            (read_int(owner, knob->at) < knob->least || read_int(owner, knob->at) > knob->most))
            return FAIL(error, HONE_INVALID, "%s must be %d to %d", knob->name, knob->least,
                        knob->most);
    return true;
}

bool recipe_check_knobs(const Recipe *recipe, Error *error) {
    for (int group = 0; group < GROUPS; group++)
        for (int i = 0; i < read_int(recipe, groups[group].count_at); i++)
            if (!check_knobs(groups[group].knobs, (const char *)recipe + item_at(group, i), error))
                return false;
    return check_knobs(recipe_knobs, recipe, error);
}

/* Writes a knob's value as text. False if the knob is left out. */
static bool spell_knob(const Knob *knob, const void *owner, char *text) {
    *text = '\0';
    if (knob->format) {
        knob->format(owner, text);
        return true;
    }
    int value = read_int(owner, knob->at);
    if (knob->words)
        text_extend(text, LIST_TEXT, "%s", knob->words[value]);
    else
        text_extend(text, LIST_TEXT, "%d", value);
    return value;
}

static bool write_knobs(const Knob *knob, const void *owner, cJSON *object) {
    char text[LIST_TEXT];
    for (; knob->name; knob++)
        if (spell_knob(knob, owner, text) &&
            !(knob->format || knob->words
                  ? cJSON_AddStringToObject(object, knob->name, text)
                  : cJSON_AddNumberToObject(object, knob->name, read_int(owner, knob->at))))
            return false;
    return true;
}

cJSON *recipe_to_json(const Recipe *recipe) {
    cJSON *json = cJSON_CreateObject();
    bool ok = json;
    for (int group = 0; ok && group < GROUPS; group++) {
        cJSON *array = cJSON_AddArrayToObject(json, groups[group].name);
        ok = array;
        for (int i = 0; ok && i < read_int(recipe, groups[group].count_at); i++) {
            cJSON *item = cJSON_CreateObject();
            ok = cJSON_AddItemToArray(array, item) &&
                 write_knobs(groups[group].knobs, (const char *)recipe + item_at(group, i), item);
        }
    }
    if (ok && write_knobs(recipe_knobs, recipe, json))
        return json;
    cJSON_Delete(json);
    return NULL;
}

static bool read_knob(const Knob *knob, const cJSON *item, void *owner) {
    if (knob->parse)
        return cJSON_IsString(item) && knob->parse(item->valuestring, owner);
    int value = -1;
    if (knob->words && cJSON_IsString(item))
        value = text_find(item->valuestring, knob->words);
    else if (!knob->words && cJSON_IsNumber(item) && item->valuedouble == item->valueint)
        value = item->valueint;
    memcpy((char *)owner + knob->at, &value, sizeof value);
    return value >= 0;
}

/* An unknown knob is an error: without it, the recipe is not the one that was validated. */
static bool read_member(const Knob *knob, const cJSON *item, void *owner, Error *error) {
    while (knob->name && strcmp(knob->name, item->string) != 0)
        knob++;
    if (!knob->name)
        return FAIL(error, HONE_INVALID, "unknown knob '%s'", item->string);
    return read_knob(knob, item, owner) ||
           FAIL(error, HONE_INVALID, "the knob '%s' has a malformed value", item->string);
}

static bool read_group(int group, const cJSON *array, Recipe *recipe, Error *error) {
    int count = 0;
    for (const cJSON *object = array->child; object; object = object->next, count++) {
        if (count == groups[group].most || !cJSON_IsObject(object))
            return FAIL(error, HONE_INVALID, "'%s' must list at most %d objects",
                        groups[group].name, groups[group].most);
        void *owner = (char *)recipe + item_at(group, count);
        for (const cJSON *item = object->child; item; item = item->next)
            if (!read_member(groups[group].knobs, item, owner, error))
                return false;
    }
    memcpy((char *)recipe + groups[group].count_at, &count, sizeof count);
    return true;
}

bool recipe_from_json(const cJSON *json, Recipe *recipe, Error *error) {
    memset(recipe, 0, sizeof *recipe);
    if (!cJSON_IsObject(json))
        return FAIL(error, HONE_INVALID, "the recipe is not an object");
    for (const cJSON *item = json->child; item; item = item->next) {
        int group = 0;
        while (group < GROUPS && strcmp(groups[group].name, item->string) != 0)
            group++;
        if (!(group < GROUPS ? read_group(group, item, recipe, error)
                             : read_member(recipe_knobs, item, recipe, error)))
            return false;
    }
    return recipe_check_knobs(recipe, error);
}

static void describe_knobs(const Knob *knob, const void *owner, const char *before, Text *text) {
    char value[LIST_TEXT];
    for (; knob->name; knob++)
        if (spell_knob(knob, owner, value))
            text_print(text, "%s%s=%s", before, knob->name, value);
}

void recipe_describe(const Recipe *recipe, Text *text) {
    for (int group = 0; group < GROUPS; group++)
        for (int i = 0; i < read_int(recipe, groups[group].count_at); i++) {
            text_print(text, "%s%s %d:", group || i ? " | " : "", groups[group].item_name, i);
            describe_knobs(groups[group].knobs, (const char *)recipe + item_at(group, i), " ",
                           text);
        }
    describe_knobs(recipe_knobs, recipe, " | ", text);
}
