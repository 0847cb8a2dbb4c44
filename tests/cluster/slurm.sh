#!/usr/bin/env bash
# Starts a private SLURM on the two hosts of network.sh, from inside its namespaces. The daemons end with them.
#
#   slurm.sh FOLDER        with SLURM_CONF=FOLDER/slurm.conf
set -euo pipefail
folder=$1
mkdir "$folder"/{state,master,worker}

# It fails once each time that a test makes the file.
printf '#!/bin/sh\n! /bin/rm "%s/fail-prolog" 2>/dev/null\n' "$folder" >"$folder/prolog"
chmod +x "$folder/prolog"
echo CgroupPlugin=cgroup/v1 >"$folder/cgroup.conf"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=master
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/%h
TmpFS=$folder/%h
SlurmctldPidFile=$folder/controller.pid
SlurmdPidFile=$folder/%h.slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
ReturnToService=2
NodeName=master,worker CPUs=4
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
PrologSlurmctld=$folder/prolog
PartitionName=urgent Nodes=ALL State=UP PriorityTier=2
PartitionName=main Nodes=ALL Default=YES State=UP GraceTime=300
PartitionName=other Nodes=ALL State=UP
END

mungekey --create --keyfile="$folder/munge.key"
munged --force --socket="$folder/munge.socket" --key-file="$folder/munge.key" --pid-file="$folder/munge.pid" \
    --seed-file="$folder/munge.seed" --log-file="$folder/munge.log"
"$folder/on" master slurmctld -c -L "$folder/controller.log"
for host in master worker; do
    "$folder/on" $host slurmd -L "$folder/$host.log"
done
