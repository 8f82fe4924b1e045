libmpcore_a_SOURCES += \
	%D%/diff.h \
	%D%/diff_ci.c \
	%D%/diff_exact.c \
	%D%/diff_facts.c %D%/diff_facts.h \
	%D%/diff_html.c \
	%D%/diff_json.c \
	%D%/diff_markdown.c \
	%D%/diff_text.c \
	%D%/junit.c %D%/junit.h \
	%D%/markdown.c %D%/markdown.h \
	%D%/rebase.c %D%/rebase.h \
	%D%/remarks.c %D%/remarks.h \
	%D%/sarif.c \
	%D%/show.h \
	%D%/show_csv.c \
	%D%/show_facts.c \
	%D%/show_html.c \
	%D%/show_json.c \
	%D%/show_lists.c \
	%D%/show_text.c \
	%D%/verify.h \
	%D%/verify_ci.c \
	%D%/verify_facts.c %D%/verify_facts.h \
	%D%/verify_json.c \
	%D%/verify_markdown.c \
	%D%/verify_text.c
