/* The doctor's findings about hardware that is not at hand, from made-up sysfs trees and figures.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/base/support.h"
#include "tools/doctor/links.h"
#include "tools/doctor/rdma.h"
#include "tools/doctor/storage.h"

#define DEVICE "sys/class/infiniband/mlx5_0/"
#define PORT DEVICE "ports/1/"
#define NET "sys/class/net/"

static struct host {
    struct path root;
    struct ifaddrs addresses[4];
    struct address storage[4];
    int address_count;
    struct ibv_device device; /* the one that libibverbs lists */
    struct findings findings;
    char *said;
    size_t length;
} host;

static void put(const char *name, const char *line)
{
    struct path path = path_in(&host.root, name), folder = path;
    *strrchr(folder.text, '/') = '\0';
    assert_ok(folder_make(folder.text, 0700));
    FILE *file = fopen(path.text, "we");
    assert_non_null(file);
    fprintf(file, "%s\n", line);
    fclose(file);
}

static void drop(const char *name)
{
    assert_int_equal(unlink(path_in(&host.root, name).text), 0);
}

static void give_address(char *interface, const char *text)
{
    int i = host.address_count++;
    assert_ok(address_resolve(text, &host.storage[i]));
    host.addresses[i] = (struct ifaddrs){ i ? &host.addresses[i - 1] : NULL, interface,
                                          .ifa_addr = &host.storage[i].any };
}

static int bare_host(void **state)
{
    (void)state;
    free(host.said);
    host = (struct host){ .root = scratch_folder() };
    put(NET "eth0/type", "1");
    put(NET "eth0/flags", "0x1003");
    put(NET "eth0/mtu", "1500");
    give_address("eth0", "192.0.2.1:1");
    return 0;
}

static int infiniband_host(void **state)
{
    bare_host(state);
    put(DEVICE "node_type", "1: CA");
    put(PORT "link_layer", "InfiniBand");
    put(PORT "state", "4: ACTIVE");
    put(PORT "phys_state", "5: LinkUp");
    put(PORT "rate", "200 Gb/sec (4X HDR)");
    put(PORT "gids/0", "fe80:0000:0000:0000:0c42:a103:0017:2f5a");
    put("sys/class/infiniband_verbs/uverbs0/ibdev", "mlx5_0");
    put("dev/infiniband/uverbs0", "");
    put("dev/infiniband/rdma_cm", "");
    put(NET "ib0/type", "32");
    put(NET "ib0/address", "00:00:10:49:fe:80:00:00:00:00:00:00:0c:42:a1:03:00:17:2f:5a");
    put(NET "ib0/flags", "0x1003");
    put(NET "ib0/mtu", "2044");
    put(NET "ib0/mode", "datagram");
    give_address("ib0", "[fe80::1]:1");
    give_address("ib0", "198.51.100.1:1");
    strcpy(host.device.name, "mlx5_0");
    return 0;
}

static struct findings *begin(void)
{
    free(host.said);
    host.findings = (struct findings){ .to = open_memstream(&host.said, &host.length) };
    return &host.findings;
}

/* Checks that each warning and problem has a fix. */
static void end(void)
{
    fclose(host.findings.to);
    for (const char *line = host.said; *line; line = strchr(line, '\n') + 1) {
        const char *next = strchr(line, '\n') + 1;
        if (*line == 'w' || *line == 'p')
            assert_int_equal(strncmp(next + strspn(next, " "), "fix: ", 5), 0);
    }
}

static bool judge(const struct rdma_need *need)
{
    static struct fabric fabric;
    struct ibv_device *devices[] = { &host.device, NULL };
    fabric_survey(&fabric, &(struct fabric_sources){
                               host.root.text, &host.addresses[host.address_count - 1], devices });
    bool used = judge_rdma(begin(), &fabric, need);
    end();
    return used;
}

#define anywhere(name) (&(struct rdma_need){ .transport = (name) })
#define on_ib0(name) (&(struct rdma_need){ name, "198.51.100.1", .interface = "ib0" })
#define on_eth0(name) (&(struct rdma_need){ name, "192.0.2.1", .interface = "eth0" })

#define assert_says(part) assert_string_equal(strstr(host.said, part) ? (part) : host.said, part)
#define assert_counts(problems, warnings)                                \
    do {                                                                 \
        assert_int_equal(host.findings.counts[LEVEL_PROBLEM], problems); \
        assert_int_equal(host.findings.counts[LEVEL_WARNING], warnings); \
    } while (0)

static void sound_infiniband_has_no_findings(void **state)
{
    (void)state;
    assert_true(judge(on_ib0("verbs")));
    assert_counts(0, 0);
    assert_says("mlx5_0/1 is active: InfiniBand, 200 Gb/sec (4X HDR)");
    assert_true(judge(anywhere("auto")));
    assert_says("ib0 has the address 198.51.100.1; datagram mode and MTU 2044 matter only to TCP");
}

static void a_dead_port_is_a_problem_if_it_is_needed(void **state)
{
    (void)state;
    put(PORT "state", "1: DOWN");
    put(PORT "phys_state", "2: Polling");
    assert_false(judge(anywhere("auto")));
    assert_counts(0, 2);
    assert_says("mlx5_0/1 is down (Polling)");
    assert_says("checking the cable");
    judge(anywhere("verbs"));
    assert_counts(1, 1);
    put(PORT "phys_state", "3: Disabled");
    judge(on_ib0("tcp"));
    assert_counts(1, 0);
    assert_says("fix: sudo ibportstate -C mlx5_0 -P 1 -D 0 1 enable");
}

static void a_second_port_may_be_unplugged(void **state)
{
    (void)state;
    put(DEVICE "ports/2/link_layer", "InfiniBand");
    put(DEVICE "ports/2/state", "1: DOWN");
    put(DEVICE "ports/2/gids/0", "fe80:0000:0000:0000:0c42:a103:0017:2f5b");
    assert_true(judge(on_ib0("verbs")));
    assert_counts(0, 1);
    assert_says("mlx5_0/2 is down");
}

static void a_port_that_stays_in_init_lacks_a_subnet_manager(void **state)
{
    (void)state;
    put(PORT "state", "2: INIT");
    assert_false(judge(on_ib0("auto")));
    assert_says("problem  port      mlx5_0/1 has a link, but no subnet manager");
    assert_says("systemctl start opensm");
}

static void a_narrow_link_is_suspect(void **state)
{
    (void)state;
    put(PORT "rate", "50 Gb/sec (1X HDR)");
    assert_true(judge(on_ib0("verbs")));
    assert_counts(0, 1);
    assert_says("bad cable");
}

static void ipoib_must_be_loaded_up_and_addressed(void **state)
{
    (void)state;
    put(NET "ib0/flags", "0x1002");
    assert_false(judge(anywhere("auto")));
    assert_says("fix: sudo ip link set ib0 up\n");
    host.address_count--; /* leaves the link-local one */
    assert_false(judge(anywhere("auto")));
    assert_says("ib0, the interface of mlx5_0/1, has no IP address");
    drop(NET "ib0/address");
    assert_false(judge(anywhere("auto")));
    assert_says("fix: sudo modprobe ib_ipoib");
}

static void a_partition_has_an_interface_of_its_own(void **state)
{
    (void)state;
    host.address_count--;
    put(NET "ib0.8001/type", "32");
    put(NET "ib0.8001/address", "00:00:10:4a:fe:80:00:00:00:00:00:00:0c:42:a1:03:00:17:2f:5a");
    put(NET "ib0.8001/flags", "0x1003");
    give_address("ib0.8001:alias", "198.51.100.9:1");
    assert_true(judge(anywhere("verbs")));
    assert_says("ib0.8001 has the address 198.51.100.9");
}

static void datagram_mode_slows_only_tcp(void **state)
{
    (void)state;
    judge(on_ib0("tcp"));
    assert_counts(0, 1);
    assert_says("ip link set ib0 type ipoib mode connected");
    put(NET "ib0/mode", "connected");
    put(NET "ib0/mtu", "65520");
    judge(on_ib0("tcp"));
    assert_counts(0, 0);
}

static void the_wrong_address_is_told_the_right_one(void **state)
{
    (void)state;
    assert_false(judge(on_eth0("auto")));
    assert_counts(0, 1);
    assert_says("192.0.2.1 is on eth0, which has no RDMA device, so hosts will talk over TCP");
    assert_says("give this node the address 198.51.100.1, of ib0");
    judge(on_eth0("verbs"));
    assert_counts(1, 0);
    assert_true(judge(&(struct rdma_need){ "verbs", "192.0.2.1", "eth0", true }));
    assert_counts(0, 0);
}

static void programs_must_be_able_to_use_the_device(void **state)
{
    (void)state;
    drop("dev/infiniband/rdma_cm");
    assert_false(judge(on_ib0("verbs")));
    assert_says("fix: sudo modprobe rdma_ucm");
    host.device.name[0] = '\0';
    assert_false(judge(on_ib0("verbs")));
    assert_says("fix: sudo apt-get install ibverbs-providers");
    drop("sys/class/infiniband_verbs/uverbs0/ibdev");
    assert_false(judge(on_ib0("verbs")));
    assert_says("fix: sudo modprobe ib_uverbs");
    assert_counts(1, 1);
}

static void roce_wants_large_frames_and_iwarp_is_refused(void **state)
{
    (void)state;
    put(PORT "link_layer", "Ethernet");
    put(PORT "gid_attrs/ndevs/0", "eth0");
    assert_true(judge(on_eth0("verbs")));
    assert_says("active: RoCE");
    assert_says("fix: sudo ip link set eth0 mtu 4200");
    drop(PORT "gid_attrs/ndevs/0");
    put(DEVICE "device/net/eth0/dev_port", "0");
    put(PORT "state", "1: DOWN");
    put(NET "eth0/flags", "0x1002");
    assert_false(judge(on_eth0("verbs")));
    assert_says("fix: sudo ip link set eth0 up");
    put(DEVICE "node_type", "4: RNIC");
    assert_false(judge(on_eth0("verbs")));
    assert_says("neither InfiniBand nor RoCE");
}

static void a_host_without_devices_is_told_how_to_get_one(void **state)
{
    (void)state;
    assert_false(judge(anywhere("auto")));
    assert_says("this kernel has no rdma_rxe");
    put("sys/module/rdma_rxe/refcnt", "0");
    judge(anywhere("auto"));
    assert_null(strstr(host.said, "this kernel"));
    assert_says("rdma link add rxe0 type rxe netdev eth0");
    put("sys/bus/pci/devices/0000:3b:00.0/class", "0x020700");
    judge(anywhere("verbs"));
    assert_says("problem  rdma      the adapter at PCI 0000:3b:00.0 has no RDMA device");
}

static void persistent_memory_needs_its_mode_and_mount_option(void **state)
{
    (void)state;
    for (int i = 0; i < 5; i++) {
        struct path name;
        assert_ok(path_format(&name, "sys/block/pmem%d/queue/dax", i));
        put(name.text, i == 3 ? "0" : "1");
    }
    put("sys/block/pmem3/device/namespace", "namespace3.0");
    put("proc/self/mounts", "/dev/pmem0p1 /good ext4 rw,dax=always 0 0\n"
                            "/dev/pmem1 /mnt/my\\040disk xfs rw,relatime 0 0\n"
                            "/dev/pmem4 /never xfs rw,dax=never 0 0\n"
                            "/dev/pmem20 /other ext4 rw,dax 0 0");
    check_dax(begin(), host.root.text);
    end();
    assert_counts(0, 4);
    assert_says("/dev/pmem0p1 is mounted with DAX on /good");
    assert_says("sudo mount -o dax /dev/pmem1 '/mnt/my disk'");
    assert_says("/dev/pmem2 is persistent memory, and is not mounted");
    assert_says("--reconfig namespace3.0 --mode fsdax  # ERASES it");
}

static void links_are_labelled_and_compared(void **state)
{
    (void)state;
    struct cluster cluster = {
        .nodes = { { "a", "10.0.0.1:1" }, { "b", "10.0.0.1:2" }, { "c", "10.0.0.10:1" } },
        .count = 3,
        .silence_limit = 2 * NS_PER_SECOND,
    };
    static struct measurement m = { "verbs", .kinds = { RDMA_ROCE, RDMA_ROCE, RDMA_SOFT_ROCE } };
    m.table.of[0][1] = (struct figures){ 2500, 25000000000, 25000000000 };
    m.table.of[0][2] = m.table.of[1][2] = (struct figures){ 90000, 125000000, 100000000 };
    judge_links(begin(), &cluster, &m);
    end();
    assert_counts(0, 0);
    assert_says("a to b 200 Gb/s, back 200 Gb/s, round trip 2.5 us, over RoCE\n");
    assert_says("a to c 1 Gb/s, back 0.8 Gb/s, round trip 90.0 us, over soft-RoCE, not RDMA hard");
    m.table.of[1][2].back = 1000000;
    m.table.of[0][2].round_trip = NS_PER_SECOND;
    judge_links(begin(), &cluster, &m);
    end();
    assert_counts(0, 2);
    assert_says("far slower than the best link");
    assert_says("heartbeat-timeout 11s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(sound_infiniband_has_no_findings, infiniband_host),
        cmocka_unit_test_setup(a_dead_port_is_a_problem_if_it_is_needed, infiniband_host),
        cmocka_unit_test_setup(a_second_port_may_be_unplugged, infiniband_host),
        cmocka_unit_test_setup(a_port_that_stays_in_init_lacks_a_subnet_manager, infiniband_host),
        cmocka_unit_test_setup(a_narrow_link_is_suspect, infiniband_host),
        cmocka_unit_test_setup(ipoib_must_be_loaded_up_and_addressed, infiniband_host),
        cmocka_unit_test_setup(a_partition_has_an_interface_of_its_own, infiniband_host),
        cmocka_unit_test_setup(datagram_mode_slows_only_tcp, infiniband_host),
        cmocka_unit_test_setup(the_wrong_address_is_told_the_right_one, infiniband_host),
        cmocka_unit_test_setup(programs_must_be_able_to_use_the_device, infiniband_host),
        cmocka_unit_test_setup(roce_wants_large_frames_and_iwarp_is_refused, infiniband_host),
        cmocka_unit_test_setup(a_host_without_devices_is_told_how_to_get_one, bare_host),
        cmocka_unit_test_setup(persistent_memory_needs_its_mode_and_mount_option, bare_host),
        cmocka_unit_test_setup(links_are_labelled_and_compared, bare_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
