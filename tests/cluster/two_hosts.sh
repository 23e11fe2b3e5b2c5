#!/bin/sh
# two_hosts.sh PROGRAM ...: one rank in each of two new network namespaces, which see only each
# other, over TCP. It needs root. RATE, as in 1gbit, slows the link.
set -eu
case ${1:-} in
--agent) # Stands in for ssh.
    shift 2
    exec nsenter --target "$SECOND_HOST" --net --uts sh -c "$*"
    ;;
--inside) shift ;;
*) exec unshare --net --uts "$0" --inside "$@" ;;
esac

unshare --net --uts sleep infinity &
export SECOND_HOST=$!
trap 'kill $SECOND_HOST' EXIT
until [ "$(cat "/proc/$SECOND_HOST/comm")" = sleep ]; do sleep 0.1; done

ip link add wire type veth peer name wire netns "$SECOND_HOST"
set_up() {
    nsenter --target "$1" --net --uts sh -ec "
        hostname host$2
        ip address add 10.0.0.$2/24 dev wire
        ip link set lo up
        ip link set wire up
        ${RATE:+tc qdisc add dev wire root tbf rate $RATE burst 128kb latency 50ms}"
}
set_up $$ 1
set_up "$SECOND_HOST" 2

mpirun --allow-run-as-root --bind-to none --host 10.0.0.1,10.0.0.2 -n 2 \
    --mca plm_rsh_agent "$(readlink -f "$0") --agent" --mca rtc ^hwloc --mca pml ob1 --mca btl self,tcp \
    --mca btl_tcp_if_include wire --mca oob_tcp_if_include wire "$@"
