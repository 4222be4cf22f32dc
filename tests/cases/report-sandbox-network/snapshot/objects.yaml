apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: cni
    uid: 678c5195-eab6-5934-bb06-83791fcf7b3e
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
  spec:
    slotsPerWorker: 1
    mpiReplicaSpecs:
      Launcher:
        replicas: 1
        restartPolicy: OnFailure
        template:
          spec:
            containers:
            - name: launcher
              image: registry.example.com/ml/cni:2.1
              command:
              - mpirun
              - --allow-run-as-root
              - -np
              - '2'
              - python
              - /srv/app/train.py
      Worker:
        replicas: 2
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/cni:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                requests:
                  cpu: '8'
                  memory: 32Gi
    mpiImplementation: OpenMPI
    launcherCreationPolicy: WaitForWorkersReady
    runPolicy:
      cleanPodPolicy: None
  status:
    startTime: '2026-07-08T10:00:00Z'
    conditions:
    - type: Created
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobCreated
      message: MPIJob ml/cni is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: cni-config
    uid: 63baccd1-1c48-5619-80df-e5f3fec8b181
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: cni
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: cni
      uid: 678c5195-eab6-5934-bb06-83791fcf7b3e
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'cni-worker-0.cni.ml.svc slots=1

      cni-worker-1.cni.ml.svc slots=1

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: cni-worker-0
    uid: b8617a1d-ce8e-5252-acd5-c38cefb81407
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: cni
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: cni
      uid: 678c5195-eab6-5934-bb06-83791fcf7b3e
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/cni:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: cni-worker-0
    subdomain: cni
    nodeName: gpu-1
  status:
    phase: Pending
    startTime: '2026-07-08T10:00:01Z'
    podIP: 10.42.1.17
    conditions:
    - type: PodScheduled
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Initialized
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Ready
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/cni:2.1
      ready: false
      restartCount: 0
      state:
        waiting:
          reason: ContainerCreating
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: cni-worker-1
    uid: 115cd88f-a03e-59be-9697-1c29a625d13d
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: cni
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: cni
      uid: 678c5195-eab6-5934-bb06-83791fcf7b3e
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/cni:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: cni-worker-1
    subdomain: cni
    nodeName: gpu-2
  status:
    phase: Running
    startTime: '2026-07-08T10:00:01Z'
    podIP: 10.42.2.17
    conditions:
    - type: PodScheduled
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Initialized
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:04Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/cni:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Event
  metadata:
    name: cni-worker-0.18c0000000000000
    uid: 4b755d87-8575-50d5-b15d-8a84c36dce45
    creationTimestamp: '2026-07-08T10:00:02Z'
    namespace: ml
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: cni-worker-0
    uid: b8617a1d-ce8e-5252-acd5-c38cefb81407
    namespace: ml
  type: Warning
  reason: FailedCreatePodSandBox
  message: 'Failed to create pod sandbox: rpc error: code = Unknown desc = failed
    to setup network for sandbox "4be1c0": plugin type="multus" name="multus-cni-network"
    failed (add): cannot find a network-attachment-definition (roce-net) in namespace
    (ml)'
  source:
    component: kubelet
  firstTimestamp: '2026-07-08T10:00:02Z'
  lastTimestamp: '2026-07-08T10:14:40Z'
  count: 70
