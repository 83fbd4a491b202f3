package launch

const engineGlobalValued = `--config -c --context -H --host -l --log-level --tlscacert --tlscert --tlskey --connection --url --identity
	--root --runroot --runtime --storage-driver --storage-opt --cgroup-manager --tmpdir --events-backend --module --ssh
	-n --namespace -a --address --snapshotter`

const dockerValued = `--add-host --annotation --attach --blkio-weight --blkio-weight-device --cap-add --cap-drop --cgroup-parent
	--cgroupns --cidfile --cpu-count --cpu-percent --cpu-period --cpu-quota --cpu-rt-period --cpu-rt-runtime --cpu-shares --cpus
	--cpuset-cpus --cpuset-mems --detach-keys --device --device-cgroup-rule --device-read-bps --device-read-iops
	--device-write-bps --device-write-iops --dns --dns-opt --dns-option --dns-search --domainname --entrypoint --env --env-file
	--expose --gpus --group-add --health-cmd --health-interval --health-retries --health-start-interval --health-start-period
	--health-timeout --hostname --io-maxbandwidth --io-maxiops --ip --ip6 --ipc --isolation --kernel-memory --label --label-file
	--link --link-local-ip --log-driver --log-opt --mac-address --memory --memory-reservation --memory-swap --memory-swappiness
	--mount --name --net --net-alias --network --network-alias --oom-score-adj --pid --pids-limit --platform --publish --pull
	--restart --runtime --security-opt --shm-size --stop-signal --stop-timeout --storage-opt --sysctl --tmpfs --ulimit --user
	--userns --uts --volume --volume-driver --volumes-from --workdir`

const dockerSwitches = `--interactive --rm --detach --disable-content-trust --help --init --no-healthcheck --oom-kill-disable
	--privileged --publish-all --quiet --read-only --sig-proxy --tty --use-api-socket`

// What podman and nerdctl have beyond docker's flags. Podman also takes its
// global flags after the subcommand.
const (
	otherEnginesValued = `--arch --authfile --cert-dir --cgroup-conf --cgroups --chrootdirs --conmon-pidfile --creds --decryption-key
	--env-merge --gidmap --group-entry --health-log-destination --health-max-log-count --health-max-log-size --health-on-failure
	--health-startup-cmd --health-startup-interval --health-startup-retries --health-startup-success --health-startup-timeout
	--hosts-file --hostuser --image-volume --init-path --os --passwd-entry --personality --pidfile --pod --pod-id-file
	--preserve-fd --preserve-fds --rdt-class --requires --retry --retry-delay --sdnotify --seccomp-policy --secret
	--shm-size-systemd --signature-policy --subgidname --subuidname --systemd --timeout --tz --uidmap --umask --unsetenv --variant
	--log-level --cgroup-manager --events-backend --root --runroot --runtime-flag --storage-driver --tmpdir --connection --url
	--init-binary --verify --cosign-key --cosign-certificate-identity --cosign-certificate-oidc-issuer --ipfs-address
	--namespace --address --snapshotter`
	otherEnginesSwitches = `--env-host --http-proxy --no-hostname --no-hosts --passwd --read-only-tmpfs --replace --rmi --rootfs
	--tls-verify --unsetenv-all --remote --syslog --transient-store --insecure-registry`
)

// longFlags spells out the one-letter flags of "run".
var longFlags = map[byte]string{
	'a': "--attach", 'c': "--cpu-shares", 'd': "--detach", 'e': "--env", 'h': "--hostname",
	'i': "--interactive", 'l': "--label", 'm': "--memory", 'p': "--publish", 'P': "--publish-all",
	'q': "--quiet", 't': "--tty", 'u': "--user", 'v': "--volume", 'w': "--workdir",
}
