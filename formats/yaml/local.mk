libmpcore_a_SOURCES += \
	formats/yaml/yaml.h
