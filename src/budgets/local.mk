libmpcore_a_SOURCES += \
	%D%/budgets.c %D%/budgets.h \
	%D%/spending.c %D%/spending.h
