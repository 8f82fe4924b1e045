libmpcore_a_SOURCES += \
	%D%/diff.h \
	%D%/diff_exact.c \
	%D%/diff_facts.c %D%/diff_facts.h \
	%D%/diff_html.c \
	%D%/diff_json.c \
	%D%/diff_markdown.c \
	%D%/diff_text.c \
	%D%/show.h \
	%D%/show_facts.c \
	%D%/show_json.c \
	%D%/show_lists.c \
	%D%/show_text.c \
	%D%/verify.h \
	%D%/verify_ci.c \
	%D%/verify_json.c \
	%D%/verify_text.c
