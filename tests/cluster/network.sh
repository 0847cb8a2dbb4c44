#!/usr/bin/env bash
# Two hosts, "master" and "worker", joined by one link and cut off from everything else. Runs as the first process of
# fresh PID, mount and network namespaces, so that all they start dies with it: when its standard input closes.
#
#   network.sh FOLDER      then, inside those namespaces: FOLDER/on HOST COMMAND...
set -euo pipefail
folder=$1

printf '127.0.0.1 localhost\n192.0.2.1 master\n192.0.2.2 worker\n' >"$folder/hosts"
mount --bind "$folder/hosts" /etc/hosts

cat >"$folder/on" <<'END'
#!/bin/sh
host=$(cat "${0%/*}/$1.pid")
shift
exec nsenter --target "$host" --net --uts --mount env --chdir="$PWD" "$@"
END
chmod +x "$folder/on"

for host in master worker; do
    unshare --net --uts --mount sleep infinity &
    echo $! >"$folder/$host.pid"
    until [[ $(<"/proc/$!/comm") == sleep ]]; do sleep 0.02; done
    "$folder/on" $host hostname $host
    # Open MPI names its shared memory after process ids, which repeat from one such network to the next.
    "$folder/on" $host mount -t tmpfs tmpfs /dev/shm
    "$folder/on" $host ip link set lo up
done

ip link add eth0 netns "$(<"$folder/master.pid")" type veth peer name eth0 netns "$(<"$folder/worker.pid")"
address=1
for host in master worker; do
    "$folder/on" $host ip address add 192.0.2.$((address++))/24 dev eth0
    "$folder/on" $host ip link set eth0 up
done

echo ready
read -r || true
