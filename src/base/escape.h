// Users' text (symbols, paths) made inert for each kind of output. The result is always valid UTF-8.
#ifndef MP_BASE_ESCAPE_H
#define MP_BASE_ESCAPE_H

#include "base/buffer.h"

/** For a terminal or a line of a text file: controls, direction marks and invalid bytes become \xNN. */
void mp_put_printable(struct mp_buffer *out, struct mp_str text);
/** The same for many lines, whose line feeds and tabs stay. */
void mp_put_printable_lines(struct mp_buffer *out, struct mp_str text);
/** With its quotes. Invalid bytes become U+FFFD. Safe inside an HTML script element too. */
void mp_put_json_string(struct mp_buffer *out, struct mp_str text);
/** For the text or a quoted attribute of XML and HTML. */
void mp_put_markup(struct mp_buffer *out, struct mp_str text);
/** One field of a CSV file, which no spreadsheet takes for a formula. */
void mp_put_csv_text(struct mp_buffer *out, struct mp_str text);
/** One word of a shell command that the user is invited to copy. */
void mp_put_shell_word(struct mp_buffer *out, struct mp_str word);

/** Prints like mp_put_printable, but hands each ASCII character that is in `special` to `put_special`. */
void mp_put_escaped(struct mp_buffer *out, struct mp_str text, const char *special,
					void (*put_special)(struct mp_buffer *out, char c));
/** Such a function: "%2C" for a comma. */
void mp_put_percent_code(struct mp_buffer *out, char c);

#endif
