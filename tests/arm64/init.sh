#!/bin/dash
# The guest's first process. For each request it reads a length and an archive of that length from
# the host, runs /job/script from it, and answers likewise with the archive /job/answer.
set -eu
export PATH=/usr/bin:/usr/sbin:/busybox
busybox mkdir -p /busybox /dev /proc /sys /job
/bin/busybox --install -s /busybox
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir -m 1777 /dev/shm /tmp
ip link set lo up
hostname guest
printf '%s\n' root:x:0:0::/:/bin/sh nobody:x:65534:65534::/:/bin/sh >/etc/passwd
for module in virtio_ring virtio virtio_mmio virtio_console; do
	insmod "/$module.ko"
done
until [ -e /dev/vport0p1 ]; do
	sleep 0.01
done

cp /proc/sys/kernel/perf_event_paranoid /paranoid_at_boot
exec 3<>/dev/vport0p1
echo ready >&3
while read -r length <&3; do
	head -c "$length" <&3 | tar -x -C /
	dash /job/script 3<&-
	stat -c %s /job/answer >&3
	cat /job/answer >&3
done
