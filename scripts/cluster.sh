#!/usr/bin/env bash
# Runs three NATS servers and three nodes on loopback until Ctrl-C: cluster.sh PROGRAM FOLDER [FLAGS OF EACH NODE]
set -eu
program=$1 folder=$2
shift 2
PATH=$PATH:/usr/sbin
servers=() nodes=()
configuration=$(dirname "$0")/../packaging/nats.conf
export MOTE_NATS_PASSWORD=p$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
nats=nats://mote:$MOTE_NATS_PASSWORD@127.0.0.1

# Nodes first, so that they can hand their scenes back.
stop() {
    kill "${nodes[@]}" 2>/dev/null && wait "${nodes[@]}" || true
    kill "${servers[@]}" 2>/dev/null || true
    wait
}
trap stop EXIT
trap exit INT TERM
set -m

mkdir -p "$folder"
for n in 1 2 3; do
    : >"$folder/nats-$n.log"
    # NATS refuses a flag for a folder that its configuration names.
    sed "s|/var/lib/nats|nats-$n|" "$configuration" >"$folder/nats-$n.conf"
    env -C "$folder" nats-server -c nats-$n.conf -p 742$((n + 3)) -n nats-$n --cluster_name mote \
        --cluster nats://127.0.0.1:742$((n + 6)) \
        --routes nats://127.0.0.1:7427,nats://127.0.0.1:7428,nats://127.0.0.1:7429 2>"$folder/nats-$n.log" &
    servers+=($!)
    until grep -q "Server is ready" "$folder/nats-$n.log"; do
        kill -0 $! 2>/dev/null || { tail -n 1 "$folder/nats-$n.log" >&2 && exit 1; }
        sleep 0.1
    done
done
for n in 1 2 3; do
    "$program" serve --listen 127.0.0.1:742$n --data "$folder" \
        --nats "$nats:7424,$nats:7425,$nats:7426" "$@" &
    nodes+=($!)
done
wait "${nodes[@]}"
