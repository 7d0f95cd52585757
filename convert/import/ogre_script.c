#include "convert/import/ogre.h"

#include <ctype.h>
#include <stdlib.h>

#define MOST_DEPTH 16
#define MOST_COPIES 500000

typedef struct {
    mote_scripts *scripts;
    const mote_foreign_file *file;
    const char *at;
    int line;
} lexer;

/* A fault in any file but the effect's own is only a note. */
static void fault(lexer *in, int line, const char *cause) {
    if (in->file->is_effect)
        mote_import_fail(line, "%s", cause);
    mote_note(in->scripts->import, (mote_file_line){in->file, line}, "%s", cause);
    in->at = "";
}

static void advance(lexer *in, const char *to) {
    for (; in->at < to; in->at++)
        in->line += *in->at == '\n' || (*in->at == '\r' && in->at[1] != '\n');
}

/* Spaces and comments, but not the end of the line. */
static void skip_blanks(lexer *in) {
    for (;;) {
        in->at += strspn(in->at, " \t\v\f,;");
        if (strncmp(in->at, "\xc2\xa0", 2) == 0)
            in->at += 2;
        else if (strncmp(in->at, "//", 2) == 0)
            in->at += strcspn(in->at, "\r\n");
        else if (strncmp(in->at, "/*", 2) != 0)
            return;
        else if (strstr(in->at + 2, "*/"))
            advance(in, strstr(in->at + 2, "*/") + 2);
        else
            fault(in, in->line, "this comment never ends");
    }
}

static bool ends_word(const char *at) {
    bool is_comment = at[0] == '/' && (at[1] == '*' || (at[1] == '/' && at[-1] != ':' && at[-1] != '/'));
    return strchr(" \t\v\f,;\r\n{}", *at) || is_comment || strncmp(at, "\xc2\xa0", 2) == 0;
}

static const char *read_word(lexer *in) {
    bool is_quoted = *in->at == '"';
    const char *start = in->at + is_quoted, *end = is_quoted ? start + strcspn(start, "\"\r\n") : start + 1;
    while (!is_quoted && !ends_word(end))
        end++;
    in->at = end + (is_quoted && *end == '"');
    return mote_copy_text(start, (size_t)(end - start));
}

static void add_word(mote_statement *statement, const char *word) {
    if (statement->count < MOTE_MOST_WORDS)
        statement->words[statement->count++] = word;
}

static void clear_words(mote_statement *statement, int from) {
    statement->count = from;
    for (int i = from; i <= MOTE_MOST_WORDS; i++)
        statement->words[i] = "";
}

/* Takes `abstract` and `: Parent` out of the words before a brace. */
static void read_header(mote_statement *block) {
    mote_statement was = *block;
    clear_words(block, 0);
    block->is_block = true;
    block->is_abstract = mote_says(&was, 0, "abstract");
    for (int i = block->is_abstract; i < was.count && was.words[i] && !block->parent; i++) {
        const char *word = was.words[i], *colon = strrchr(word, ':');
        bool is_tight = colon && !was.has_quotes && colon == strchr(word, ':') && colon[1] != '/';
        bool inherits = colon && (colon == word || !colon[1] || is_tight);
        if (inherits)
            block->parent = colon[1] ? colon + 1 : was.words[i + 1];
        if (!inherits || colon > word)
            add_word(block, inherits ? mote_copy_text(word, (size_t)(colon - word)) : word);
    }
}

static mote_statement *read_block(lexer *in, int depth) {
    mote_statement *first = NULL, *last = NULL;
    int opened = in->line;
    bool starts_line = true;
    for (skip_blanks(in); *in->at && *in->at != '}'; skip_blanks(in)) {
        if (*in->at == '\r' || *in->at == '\n') {
            advance(in, in->at + 1);
            starts_line = true;
        } else if (*in->at == '{' && last && !last->is_block && depth < MOST_DEPTH) {
            in->at++;
            read_header(last);
            last->children = read_block(in, depth + 1);
            starts_line = true;
        } else if (*in->at == '{') {
            fault(in, in->line, depth == MOST_DEPTH ? "blocks nest too deeply" : "this { has no name before it");
        } else {
            if (starts_line) {
                mote_statement *fresh = mote_import_allocate(sizeof *fresh);
                fresh->spot = (mote_file_line){in->file, in->line};
                clear_words(fresh, 0);
                *(last ? &last->next : &first) = fresh;
                last = fresh;
            }
            last->has_quotes |= *in->at == '"';
            add_word(last, read_word(in));
            last->tight_commas += *in->at == ',' && isdigit((uint8_t)in->at[-1]) && isdigit((uint8_t)in->at[1]);
            starts_line = false;
        }
    }
    if (depth > 0 && *in->at)
        in->at++;
    else if (depth > 0 || *in->at)
        fault(in, depth ? opened : in->line,
              depth ? "this { is never closed: is the file cut short?" : "this } closes nothing");
    return first;
}

void mote_read_script(mote_scripts *scripts, mote_foreign_file *file) {
    if (file->opened)
        return;
    file->opened = true;
    lexer in = {scripts, file, file->text, 1};
    if (strlen(file->text) < file->size)
        fault(&in, 1, "this is not text, nor any kind of effect that Mote imports");
    in.at += strncmp(in.at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    mote_statement *first = *scripts->end = read_block(&in, 0);
    while (*scripts->end)
        scripts->end = &(*scripts->end)->next;
    for (const mote_statement *each = first; each && each->spot.file == file; each = each->next) {
        if (!mote_says(each, 0, "import"))
            continue;
        const char *name = each->words[each->count - 1];
        mote_foreign_file *imported = mote_find_file(scripts->import, name);
        if (imported)
            mote_read_script(scripts, imported);
        else if (file->is_effect)
            mote_note(scripts->import, each->spot, "import: \"%.80s\" is missing", name);
    }
}

mote_statement *mote_find_object(const mote_scripts *scripts, const char *kind, const char *name) {
    for (mote_statement *each = scripts->known; each; each = each->next)
        if (each->is_block && (each->count == 1 ? mote_says(each, 0, name)
                                                : (!kind || mote_says(each, 0, kind)) && mote_says(each, 1, name)))
            return each;
    return NULL;
}

static mote_statement *inherit(mote_scripts *scripts, const mote_statement *object, int depth);

/* The word after `emitter` or `affector` is a type. After any other kind it is a name. */
static bool lies_under(const mote_statement *under, const mote_statement *block) {
    bool is_named = block->count > 1 && !mote_says(block, 0, "emitter") && !mote_says(block, 0, "affector");
    return under->is_block && !under->used && mote_says(under, 0, block->words[0]) &&
           (!is_named || mote_says(under, 1, block->words[1]));
}

/* Lines follow the base's, so they win. A block overlays the base's block of the same kind, and name or position. */
static void overlay(mote_statement *base, mote_statement *children) {
    mote_statement **end = &base->children, *added = NULL, **added_end = &added;
    for (mote_statement *child = children, *next; child; child = next) {
        next = child->next;
        child->next = NULL;
        mote_statement *under = child->is_block ? base->children : NULL;
        while (under && !lies_under(under, child))
            under = under->next;
        if (under) {
            under->used = true;
            if (child->count > 1)
                under->words[1] = child->words[1];
            overlay(under, child->children);
        } else {
            *added_end = child;
            added_end = &child->next;
        }
    }
    for (; *end; end = &(*end)->next)
        (*end)->used = false;
    *end = added;
}

static mote_statement *inherit(mote_scripts *scripts, const mote_statement *object, int depth) {
    if (depth > 4 * MOST_DEPTH || ++scripts->copies > MOST_COPIES)
        mote_import_fail_at(object->spot, "inheritance goes round in a circle, or makes too much");
    mote_statement *copy = mote_import_allocate(sizeof *copy), *own = NULL, **end = &own;
    *copy = *object;
    copy->next = copy->children = NULL;
    for (const mote_statement *child = object->children; child; child = child->next) {
        *end = inherit(scripts, child, depth + 1);
        end = &(*end)->next;
    }
    const char *kind = object->count > 1 ? object->words[0] : NULL;
    const mote_statement *parent = object->parent ? mote_find_object(scripts, kind, object->parent) : NULL;
    if (parent)
        copy->children = inherit(scripts, parent, depth + 1)->children;
    else if (object->parent)
        mote_note(scripts->import, object->spot, "the parent \"%.80s\" is missing, so nothing is inherited",
                  object->parent);
    overlay(copy, own);
    return copy;
}

typedef struct scope {
    const struct scope *outer;
    const mote_statement *lines;
} scope;

static const mote_statement *find_variable(const scope *inner, const char *name) {
    const mote_statement *found = NULL;
    for (; inner && !found; inner = inner->outer)
        for (const mote_statement *each = inner->lines; each; each = each->next)
            if (mote_says(each, 0, "set") && mote_says(each, 1, name))
                found = each;
    return found;
}

static void expand_line(const mote_scripts *scripts, mote_statement *line, const scope *variables) {
    mote_statement was = *line;
    clear_words(line, 0);
    for (int i = 0; i < was.count; i++) {
        const mote_statement *set = was.words[i][0] == '$' ? find_variable(variables, was.words[i]) : NULL;
        if (was.words[i][0] != '$')
            add_word(line, was.words[i]);
        else if (!set)
            mote_note(scripts->import, line->spot, "the variable %.60s is never set", was.words[i]);
        for (int value = 2; set && value < set->count; value++) {
            char *rest = mote_format("%s", set->words[value]);
            for (const char *word; (word = strtok_r(rest, " \t,", &rest));)
                add_word(line, word);
        }
    }
}

static bool has_variable(const mote_statement *line) {
    for (int i = 0; i < line->count; i++)
        if (line->words[i][0] == '$')
            return true;
    return false;
}

static void expand(const mote_scripts *scripts, mote_statement *block, const scope *outer) {
    scope inner = {outer, block->children};
    for (mote_statement *line = block->children; line; line = line->next) {
        line->used = mote_says(line, 0, "set");
        /* A value may name another variable. */
        for (int round = 0; round < MOST_DEPTH && !line->used && has_variable(line); round++)
            expand_line(scripts, line, &inner);
        expand(scripts, line, &inner);
    }
}

mote_statement *mote_resolve_object(mote_scripts *scripts, const mote_statement *object) {
    mote_statement *resolved = inherit(scripts, object, 0);
    expand(scripts, resolved, &(scope){NULL, scripts->known});
    return resolved;
}

mote_statement *mote_attribute(const mote_statement *block, const char *name) {
    mote_statement *found = NULL;
    for (mote_statement *each = block ? block->children : NULL; each; each = each->next)
        if (!each->is_block && mote_says(each, 0, name)) {
            each->used = true;
            found = each;
        }
    return found;
}

mote_statement *mote_next_block(mote_statement *from, const char *kind, const char *type) {
    while (from && !(from->is_block && mote_says(from, 0, kind) && (!type || mote_says(from, 1, type))))
        from = from->next;
    if (from && type)
        from->used = true;
    return from;
}

double mote_word_number(const mote_statement *line, int word, double usual) {
    if (!line || word >= line->count)
        return usual;
    char *end;
    double value = strtod(line->words[word], &end);
    if (end == line->words[word] || !(fabs(value) < 1e9))
        mote_import_fail_at(line->spot,
                            mote_format("%.40s: \"%.40s\" is not a usable number", line->words[0], line->words[word]));
    return value;
}

mote_vec3 mote_ogre_vector(const mote_statement *block, const char *name, mote_vec3 usual) {
    const mote_statement *line = mote_attribute(block, name);
    return line ? (mote_vec3){(float)mote_word_number(line, 1, 0), (float)mote_word_number(line, 2, 0),
                              (float)mote_word_number(line, 3, 0)}
                : usual;
}

bool mote_ogre_flag(const mote_statement *block, const char *name) {
    const mote_statement *line = mote_attribute(block, name);
    return line && (mote_says(line, 1, "true") || mote_says(line, 1, "yes") || mote_says(line, 1, "on") ||
                    mote_says(line, 1, "1"));
}

void mote_ogre_color(const mote_statement *line, double rgba[4]) {
    for (int c = 0; line && c < 4; c++)
        rgba[c] = mote_limit_to(mote_word_number(line, c + 1, c == 3), 0, 1);
}
