// Reads quotas from directory trees that are laid out like /proc and /sys/fs/cgroup.
#include "base/buffer.h"
#include "base/cpu_quota.h"
#include "tests/unit/support.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#define GROUPS "proc/self/cgroup"
#define MOUNTS "proc/self/mountinfo"
#define DISK_MOUNT "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
#define V2_MOUNT(group, point) "30 22 0:26 " group " " point " rw,nosuid shared:4 master:2 - cgroup2 cgroup2 rw\n"
#define V1_MOUNT(group, point, controllers) "31 22 0:27 " group " " point " rw - cgroup cgroup rw," controllers "\n"

struct file {
	const char *path, *text;
};

static void make_file(const char *root, const struct file *file)
{
	MP_AUTO(mp_buffer) path = {0};
	mp_printf(&path, "%s/", root);
	for (const char *c = file->path; *c; c++) {
		if (*c == '/')
			mkdir(mp_buffer_text(&path), S_IRWXU);
		mp_put_char(&path, *c);
	}
	FILE *stream = fopen(mp_buffer_text(&path), "w");
	assert_non_null(stream);
	fputs(file->text, stream);
	assert_int_equal(fclose(stream), 0);
}

static int remove_entry(const char *path, MP_UNUSED const struct stat *status, MP_UNUSED int type,
						MP_UNUSED struct FTW *place)
{
	return remove(path);
}

static uint64_t quota_of_files(const struct file *files)
{
	char root[] = "cgroups-XXXXXX";
	assert_non_null(mkdtemp(root));
	for (; files->path; files++)
		make_file(root, files);
	uint64_t quota = mp_cpu_quota(root);
	assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
	return quota;
}

#define assert_quota(expected, ...) \
	assert_int_equal(quota_of_files((const struct file[]){__VA_ARGS__, {0}}), (expected))

TEST(a_quota_is_rounded_up_and_anything_else_is_none)
{
	static const struct {
		const char *text;
		uint64_t cores;
	} cases[] = {{"200000 100000\n", 2},      {"200001 100000\n", 3},
				 {"1000 100000\n", 1},        {"max 100000\n", MP_NO_QUOTA},
				 {"100000 0\n", MP_NO_QUOTA}, {"0 100000\n", MP_NO_QUOTA},
				 {"100000\n", MP_NO_QUOTA},   {"", MP_NO_QUOTA}};
	for (size_t i = 0; i < MP_COUNT(cases); i++)
		assert_quota(cases[i].cores, {GROUPS, "0::/\n"}, {MOUNTS, DISK_MOUNT V2_MOUNT("/", "/cg")},
					 {"cg/cpu.max", cases[i].text});
}

TEST(the_tightest_group_on_the_way_up_counts)
{
	assert_quota(3, {GROUPS, "0::/a/b/c:d\n"}, {MOUNTS, V2_MOUNT("/", "/cg")}, {"cg/a/cpu.max", "300000 100000\n"},
				 {"cg/a/b/cpu.max", "max 100000\n"}, {"cg/a/b/c:d/cpu.max", "400000 50000\n"},
				 {"cg/a/other/cpu.max", "100000 100000\n"}, {"cg/a/b/c:d/child/cpu.max", "100000 100000\n"});
	assert_quota(2, {GROUPS, "0::/a/b:c\n"}, {MOUNTS, V2_MOUNT("/", "/cg")}, {"cg/a/cpu.max", "300000 100000\n"},
				 {"cg/a/b:c/cpu.max", "100000 50000\n"});
}

TEST(version_1_is_read_where_the_cpu_controller_is)
{
	assert_quota(4, {GROUPS, "3:cpuset:/pinned\n2:cpuacct,cpu:/jobs/mine\n0::/\n"},
				 {MOUNTS, V1_MOUNT("/", "/cg/set", "cpuset") V1_MOUNT("/", "/cg/cpu", "cpuacct,cpu")
							  V2_MOUNT("/", "/cg/unified")},
				 {"cg/set/cpu.cfs_quota_us", "100000\n"}, {"cg/set/cpu.cfs_period_us", "100000\n"},
				 {"cg/cpu/jobs/cpu.cfs_quota_us", "350000\n"}, {"cg/cpu/jobs/cpu.cfs_period_us", "100000\n"},
				 {"cg/cpu/jobs/mine/cpu.cfs_quota_us", "-1\n"}, {"cg/cpu/jobs/mine/cpu.cfs_period_us", "100000\n"});
}

TEST(a_container_may_see_only_its_own_part_of_the_hierarchy)
{
	assert_quota(2, {GROUPS, "2:cpu:/docker/ab\n"}, {MOUNTS, V1_MOUNT("/docker/ab", "/cg", "cpu")},
				 {"cg/cpu.cfs_quota_us", "150000\n"}, {"cg/cpu.cfs_period_us", "100000\n"});
	assert_quota(5, {GROUPS, "0::/my\\x2dpod/job\n"}, {MOUNTS, V2_MOUNT("/my\\134x2dpod", "/control\\040groups")},
				 {"control groups/job/cpu.max", "500000 100000\n"});
}

TEST(the_quota_of_a_mount_that_the_process_is_not_under_is_ignored)
{
	assert_quota(MP_NO_QUOTA, {GROUPS, "0::/docker/abc\n"}, {MOUNTS, V2_MOUNT("/docker/ab", "/cg")},
				 {"cg/cpu.max", "100000 100000\n"});
	assert_quota(MP_NO_QUOTA, {GROUPS, "0::/../other\n"}, {MOUNTS, V2_MOUNT("/", "/cg")},
				 {"cg/cpu.max", "100000 100000\n"});
}

TEST(missing_or_odd_files_set_no_quota)
{
	assert_quota(MP_NO_QUOTA, {"cg/cpu.max", "100000 100000\n"});
	assert_quota(MP_NO_QUOTA, {MOUNTS, V2_MOUNT("/", "/cg")}, {"cg/cpu.max", "100000 100000\n"});
	assert_quota(MP_NO_QUOTA, {GROUPS, "0::/\n"}, {MOUNTS, "\n1 2\n- cgroup2\n"});
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_quota_is_rounded_up_and_anything_else_is_none),
		cmocka_unit_test(the_tightest_group_on_the_way_up_counts),
		cmocka_unit_test(version_1_is_read_where_the_cpu_controller_is),
		cmocka_unit_test(a_container_may_see_only_its_own_part_of_the_hierarchy),
		cmocka_unit_test(the_quota_of_a_mount_that_the_process_is_not_under_is_ignored),
		cmocka_unit_test(missing_or_odd_files_set_no_quota),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
