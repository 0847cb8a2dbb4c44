#include "study/yaml/events.h"

#include "base/text.h"
#include "study/source.h"

static Place place_of_line(const Events *events, size_t line) {
    return (Place){events->origin.file, events->origin.line > 0 ? (int)line : 0};
}

Place events_place(const Events *events) {
    return place_of_line(events, events->event.start_mark.line + 1);
}

static const char *line_start(const char *text, size_t line) {
    for (; *text && line > 0; text++)
        line -= ends_line(text);
    return text;
}

static const char *advice(const Events *events) {
    const yaml_parser_t *parser = &events->parser;
    const char *line = line_start(events->text, parser->problem_mark.line);
    line += strspn(line, " ");
    if (*line == '\t')
        return "; this line is indented with a tab, and YAML allows only spaces";
    if (starts_with(line, "```"))
        return "; remove this Markdown code fence";
    const char *above = line_start(events->text, larger(parser->problem_mark.line, 1) - 1);
    const char *no_break = strstr(above, "\u00A0");
    if (no_break && no_break < line + strcspn(line, "\r\n"))
        return "; this line or the one above has a no-break space, where YAML needs a plain one";
    if (starts_with(parser->problem, "mapping values are not allowed"))
        return "; check the indentation, and that the key on the line above has a colon and a space after it";
    if (starts_with(parser->problem, "did not find expected key") ||
        starts_with(parser->problem, "did not find expected '-'"))
        return "; check the indentation";
    return "";
}

static bool refuse(const Events *events) {
    const yaml_parser_t *parser = &events->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        return fail(events->error, ERROR_MACHINE, "out of memory while reading %s", events->origin.file);
    if (parser->error == YAML_READER_ERROR)
        return fail_at(events->error, place_of_line(events, (size_t)source_line(events->text, parser->problem_offset)),
                       "%s; save the file as plain UTF-8 text", parser->problem);
    /* A missing colon is only noticed on a later line. */
    bool earlier = starts_with(parser->problem, "could not find expected ':'");
    size_t line = (earlier ? parser->context_mark : parser->problem_mark).line + 1;
    fail_at(events->error, place_of_line(events, line), "bad YAML: %s", parser->problem);
    if (parser->context && parser->context_mark.line + 1 != line && events->origin.line > 0)
        error_append(events->error, " (%s from line %zu)", parser->context, parser->context_mark.line + 1);
    return error_append(events->error, "%s", earlier ? "; a key needs a colon and a space after it" : advice(events));
}

bool events_advance(Events *events) {
    yaml_event_delete(&events->event);
    return yaml_parser_parse(&events->parser, &events->event) || refuse(events);
}

bool events_open(Events *events, const char *text, Place origin, Error *error) {
    *events = (Events){.text = text, .origin = origin, .error = error};
    if (!yaml_parser_initialize(&events->parser))
        return refuse(events);
    yaml_parser_set_input_string(&events->parser, (const unsigned char *)text, strlen(text));
    return events_advance(events);
}

void events_close(Events *events) {
    yaml_event_delete(&events->event);
    yaml_parser_delete(&events->parser);
}
