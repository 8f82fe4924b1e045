// The pieces of a line of sample text. Errors have no place: the reader knows it.
#ifndef MP_FORMATS_SAMPLE_TEXT_WORDS_H
#define MP_FORMATS_SAMPLE_TEXT_WORDS_H

#include "base/str.h"
#include "model/sample_table.h"

#define MP_BYTE_ORDER_MARK "\xef\xbb\xbf"

/** Without spaces, tabs and carriage returns at the end. */
struct mp_str mp_trim_line_end(struct mp_str line);
bool mp_is_decimal(struct mp_str word);
/** `what` names the number in a message. */
MP_MUST_USE struct mp_error *mp_read_count(struct mp_str word, const char *what, uint64_t *count);
/** Takes ":DIGITS" off the end of `text`, if it is there. */
bool mp_cut_last_count(struct mp_str *text, struct mp_str *digits);
/** Takes the first "NAME:DIGITS" off a list of them. A name may hold colons and spaces. */
bool mp_cut_first_callee(struct mp_str *list, struct mp_str *name, struct mp_str *digits);
/** Takes "OFFSET[.DISCRIMINATOR]: COUNT" off a line in one pass, if it is spelt the usual way and its numbers are
 * small. That covers most of a file. It has no errors: any other line is left for the full reader. */
bool mp_cut_usual_record(struct mp_str *line, struct mp_sample_location *at, uint32_t *count);

#endif
