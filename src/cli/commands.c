#include "cli/commands.h"

const struct mp_command *const mp_commands[] = {
	&mp_convert_command, &mp_yaml2idx_command, &mp_idx2yaml_command, &mp_raw2idx_command,  &mp_raw2yaml_command,
	&mp_merge_command,   &mp_edit_command,     &mp_rebase_command,   &mp_show_command,     &mp_verify_command,
	&mp_diff_command,    &mp_report_command,   &mp_profgen_command,  &mp_generate_command, NULL,
};
