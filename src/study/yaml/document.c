#include "study/yaml/document.h"

#include "base/number.h"
#include "formula/syntax.h"
#include "study/source.h"
#include "study/yaml/events.h"

typedef struct {
    Events events;
    Pool *pool;
    Arena *arena;
    Error *error;
    Cache anchors;
    size_t expanded_size;
} YamlReader;

typedef struct {
    bool merged;     /* the key came from `<<`, and has its place from there */
    size_t replaced; /* 0, or how many pairs there were when one that is written out took that place */
} Origin;

/* A list or mapping that is being read. */
typedef struct {
    Item *item;
    bool flow;
    int depth;
    Pair *pairs;
    Origin *origins;
    size_t pair_capacity, origin_capacity;
    Index keys;
} Collection;

static const Item *read_item(YamlReader *reader, int depth, bool flow, bool *joined);

static const char *scalar_text(const yaml_event_t *event) {
    return (const char *)event->data.scalar.value;
}

static bool is_plain(const yaml_event_t *event) {
    return event->type == YAML_SCALAR_EVENT && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

static int open_brackets(const char *text) {
    int open = 0;
    for (; *text; text++)
        open += (*text == '(') - (*text == ')');
    return open;
}

/* Does the next item look like the rest of a number, as 000 does in [1,000]? */
static bool continues_number(const Text *text, size_t end, const yaml_event_t *next) {
    return text->length > 0 && is_digit(text->bytes[text->length - 1]) && is_plain(next) &&
           next->start_mark.index == end + 1 && scalar_text(next)[0] == '0' && is_digit(scalar_text(next)[1]);
}

/* Takes in the scalars that follow until the brackets close. In a mapping each came as a key with an empty value. */
static bool join_pieces(YamlReader *reader, Text *text, size_t end, bool *joined) {
    const yaml_event_t *event = &reader->events.event;
    int open = open_brackets(text->bytes);
    while (is_plain(event) && (open > 0 || continues_number(text, end, event))) {
        if (event->data.scalar.length > 0) {
            text_add(text, event->start_mark.index > end + 1 ? ", " : ",");
            text_add(text, scalar_text(event));
            open += open_brackets(scalar_text(event));
            end = event->end_mark.index;
            *joined = true;
        }
        if (!events_advance(&reader->events))
            return false;
    }
    return true;
}

static bool read_scalar(YamlReader *reader, Item *item, bool flow, bool *joined) {
    const yaml_event_t *event = &reader->events.event;
    if (strlen(scalar_text(event)) != event->data.scalar.length)
        return fail_at(reader->error, item->place, "a value cannot hold a null character");
    Text text = {0};
    text_add(&text, scalar_text(event));
    bool may_be_split = flow && is_plain(event);
    size_t end = event->end_mark.index;
    bool done = events_advance(&reader->events) && (!may_be_split || join_pieces(reader, &text, end, joined));
    /* A block scalar ends with its line break. */
    while (text.length > 0 && text.bytes[text.length - 1] == '\n')
        text.length--;
    item->text = pool_intern(reader->pool, text.bytes, text.length);
    item->weight = text.length + 1;
    deallocate(text.bytes);
    return done;
}

static void set_pair(Collection *collection, size_t number, Pair pair, Origin origin) {
    Item *item = collection->item;
    item->count = larger(item->count, number + 1);
    collection->pairs = reserve(collection->pairs, &collection->pair_capacity, item->count, sizeof pair);
    collection->origins = reserve(collection->origins, &collection->origin_capacity, item->count, sizeof origin);
    collection->pairs[number] = pair;
    collection->origins[number] = origin;
    item->weight += pair.value->weight + (pair.key ? pair.key->weight : 0);
    if (pair.value->height >= item->height)
        item->height = pair.value->height + 1;
}

static bool merge(YamlReader *reader, Collection *collection, const Item *source, Place place) {
    if (source->kind == ITEM_SCALAR)
        return fail_at(reader->error, place, "'<<' takes a mapping, or a list of them");
    for (size_t i = 0; i < source->count; i++) {
        Pair pair = source->pairs[i];
        if (source->kind == ITEM_LIST) {
            if (!merge(reader, collection, pair.value, place))
                return false;
        } else if (index_add_new(&collection->keys, pair.key->text)) {
            set_pair(collection, collection->item->count, pair, (Origin){.merged = true});
        }
    }
    return true;
}

static bool add_pair(YamlReader *reader, Collection *collection, Pair pair) {
    const Item *key = pair.key;
    if (key->kind != ITEM_SCALAR || !*key->text)
        return fail_at(reader->error, key->place, "a key must be a word");
    if (space_length(key->text) > 1)
        return fail_at(reader->error, key->place,
                       "this line is indented with no-break or invisible spaces, and YAML allows only plain ones");
    if (equal(key->text, "<<"))
        return merge(reader, collection, pair.value, key->place);
    size_t number = index_add(&collection->keys, key->text, strlen(key->text));
    size_t count = collection->item->count;
    if (number < count && (!collection->origins[number].merged || collection->origins[number].replaced > 0)) {
        fail_at(reader->error, key->place, "the key '%s' is repeated", excerpt(key->text).text);
        int first = collection->pairs[number].key->place.line;
        return first > 0 ? error_append(reader->error, "; it is also on line %d", first) : false;
    }
    set_pair(collection, number, pair, number < count ? (Origin){true, count} : (Origin){0});
    return true;
}

/* A definition may use those written above it, so new keys move up in front of a replacement that they stood above. */
static void keep_written_order(Collection *collection) {
    size_t count = collection->item->count, used = 0, next_written = 0;
    Pair *ordered = NEW(Pair, count);
    for (size_t i = 0; i < count; i++) {
        Origin origin = collection->origins[i];
        for (; next_written < larger(i + 1, origin.replaced); next_written++)
            if (!collection->origins[next_written].merged)
                ordered[used++] = collection->pairs[next_written];
        if (origin.merged)
            ordered[used++] = collection->pairs[i];
    }
    deallocate(collection->pairs);
    collection->pairs = ordered;
}

static bool read_member(YamlReader *reader, Collection *collection) {
    bool joined = false, keyed = collection->item->kind == ITEM_MAPPING;
    Pair pair = {0};
    if (keyed && !(pair.key = read_item(reader, collection->depth, false, &joined)))
        return false;
    if (!(pair.value = read_item(reader, collection->depth, collection->flow, &joined)))
        return false;
    if (!keyed) {
        set_pair(collection, collection->item->count, pair, (Origin){0});
        return true;
    }
    if (joined) {
        const yaml_event_t *event = &reader->events.event;
        if (!is_plain(event) || event->data.scalar.length > 0)
            return fail_at(reader->error, pair.value->place, "in '%s': a closing bracket is missing",
                           excerpt(pair.value->text).text);
        if (!events_advance(&reader->events))
            return false;
    }
    return add_pair(reader, collection, pair);
}

static bool check_depth(YamlReader *reader, int depth, Place place) {
    return depth <= MAX_NESTING ||
           fail_at(reader->error, place, "the YAML is nested too deeply (the limit is %d levels)", MAX_NESTING);
}

static bool read_collection(YamlReader *reader, Item *item, int depth) {
    const yaml_event_t *event = &reader->events.event;
    bool list = event->type == YAML_SEQUENCE_START_EVENT;
    Collection collection = {.item = item, .depth = depth + 1};
    collection.flow = list ? event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE
                           : event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    item->kind = list ? ITEM_LIST : ITEM_MAPPING;
    item->weight = 1;
    item->height = 1;
    bool done = check_depth(reader, collection.depth, item->place) && events_advance(&reader->events);
    while (done && event->type != YAML_SEQUENCE_END_EVENT && event->type != YAML_MAPPING_END_EVENT)
        done = read_member(reader, &collection);
    keep_written_order(&collection);
    item->pairs = arena_adopt(reader->arena, collection.pairs);
    deallocate(collection.origins);
    index_free(&collection.keys);
    return done && events_advance(&reader->events);
}

static const Item *read_alias(YamlReader *reader, int depth) {
    const char *name = (const char *)reader->events.event.data.alias.anchor;
    const Item *item = cache_get(&reader->anchors, name, strlen(name));
    Place place = events_place(&reader->events);
    if (!item) {
        fail_at(reader->error, place, "there is no anchor '&%s' above this alias", excerpt(name).text);
        return NULL;
    }
    reader->expanded_size += item->weight;
    if (reader->expanded_size > MAX_STUDY_BYTES) {
        fail_at(reader->error, place, "with its aliases expanded, the study is larger than the limit of 1 MiB");
        return NULL;
    }
    return check_depth(reader, depth + item->height, place) && events_advance(&reader->events) ? item : NULL;
}

static const char *anchor_of(const yaml_event_t *event) {
    if (event->type == YAML_SCALAR_EVENT)
        return (const char *)event->data.scalar.anchor;
    bool list = event->type == YAML_SEQUENCE_START_EVENT;
    return (const char *)(list ? event->data.sequence_start.anchor : event->data.mapping_start.anchor);
}

static const Item *read_item(YamlReader *reader, int depth, bool flow, bool *joined) {
    const yaml_event_t *event = &reader->events.event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    Item *item = ARENA_NEW(reader->arena, Item, 1);
    *item = (Item){.kind = ITEM_SCALAR, .place = events_place(&reader->events), .text = ""};
    /* YAML would drop the ! of `! (x > 1)` without a word. */
    const char *tag = event->type == YAML_SCALAR_EVENT ? (const char *)event->data.scalar.tag : NULL;
    if (tag && *tag == '!') {
        fail_at(reader->error, item->place, "a value cannot start with '!'; for 'not a', write a == 0");
        return NULL;
    }
    const char *anchor = anchor_of(event) ? arena_format(reader->arena, "%s", anchor_of(event)) : NULL;
    if (!(event->type == YAML_SCALAR_EVENT ? read_scalar(reader, item, flow, joined)
                                           : read_collection(reader, item, depth)))
        return NULL;
    return anchor ? cache_put(&reader->anchors, anchor, strlen(anchor), item) : item;
}

/* The next document's root, or an empty scalar if there is none. */
static const Item *read_document(YamlReader *reader) {
    Events *events = &reader->events;
    if (!events_advance(events))
        return NULL;
    if (events->event.type != YAML_DOCUMENT_START_EVENT) {
        Item empty = {.kind = ITEM_SCALAR, .place = events->origin, .text = ""};
        return arena_copy(reader->arena, &empty, 1, sizeof empty);
    }
    bool joined = false;
    return events_advance(events) ? read_item(reader, 0, false, &joined) : NULL;
}

static const Item *read_stream(YamlReader *reader) {
    const Item *root = read_document(reader);
    while (root && reader->events.event.type == YAML_DOCUMENT_END_EVENT) {
        const Item *extra = read_document(reader);
        if (extra && (extra->count > 0 || *extra->text)) {
            fail_at(reader->error, extra->place, "a second YAML document starts here; remove the '---' above");
            return NULL;
        }
        if (!extra)
            return NULL;
    }
    return root;
}

const Item *document_parse(const char *text, Place origin, Pool *pool, Arena *arena, Error *error) {
    YamlReader reader = {.pool = pool, .arena = arena, .error = error, .expanded_size = strlen(text)};
    const Item *root = events_open(&reader.events, text, origin, error) ? read_stream(&reader) : NULL;
    events_close(&reader.events);
    cache_free(&reader.anchors);
    return root;
}

const Item *item_get(const Item *mapping, const char *key) {
    for (size_t i = 0; i < mapping->count; i++)
        if (equal(mapping->pairs[i].key->text, key))
            return mapping->pairs[i].value;
    return NULL;
}

void item_write(const Item *item, Text *text) {
    if (item->kind == ITEM_SCALAR) {
        text_add(text, item->text);
        return;
    }
    text_add(text, item->kind == ITEM_LIST ? "[" : "{");
    for (size_t i = 0; i < item->count; i++) {
        text_add(text, i > 0 ? ", " : "");
        if (item->kind == ITEM_MAPPING) {
            text_add(text, item->pairs[i].key->text);
            text_add(text, ": ");
        }
        item_write(item->pairs[i].value, text);
    }
    text_add(text, item->kind == ITEM_LIST ? "]" : "}");
}
