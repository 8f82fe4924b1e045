// The parts that the Markdown reports share. Users' text goes into code spans, where nothing links or mentions anybody.
#ifndef MP_OUTPUT_MARKDOWN_H
#define MP_OUTPUT_MARKDOWN_H

#include "budgets/spending.h"

/** A name in a cell of a table, or anywhere else. A long one is cut. */
void mp_put_markdown_name(struct mp_buffer *out, struct mp_str name);
/** A whole message, outside any table. */
void mp_put_markdown_message(struct mp_buffer *out, struct mp_str message);
/** Items of a list. Those that are kept are only counted, since a team may have many. */
void mp_put_markdown_budgets(struct mp_buffer *out, const mp_spending *spending);

#endif
