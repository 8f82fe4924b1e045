/* The few entry points of QEMU's plugin interface that the tracer calls.
 * Debian 12 ships the interface (QEMU 7.2, API version 1) but no header. */
#ifndef QEMU_API_H
#define QEMU_API_H

#include <stddef.h>
#include <stdint.h>

#define QEMU_API_VERSION 1
#define QEMU_CALLBACK_READS_NO_REGISTERS 0

struct qemu_tb;
struct qemu_insn;
struct qemu_info {
	const char *target_name; /* further members are not used */
};

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct qemu_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_tb *, void (*)(unsigned, void *), int flags, void *data);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_tb *);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_tb *);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_tb *, size_t index);
const void *qemu_plugin_insn_data(const struct qemu_insn *);
size_t qemu_plugin_insn_size(const struct qemu_insn *);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_insn *);

#endif
