apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: burst
    uid: 5fedf56d-2948-56e2-acfe-e2a06c822d44
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      kueue.x-k8s.io/queue-name: team-gpus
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
              image: registry.example.com/ml/burst:2.1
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
              image: registry.example.com/ml/burst:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '8'
                requests:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '8'
    mpiImplementation: OpenMPI
    launcherCreationPolicy: WaitForWorkersReady
    runPolicy:
      cleanPodPolicy: None
      suspend: true
  status:
    conditions:
    - type: Created
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobCreated
      message: MPIJob ml/burst is created.
    - type: Suspended
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobSuspended
      message: MPIJob suspended
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: burst-config
    uid: dcd27844-af8e-5145-87ac-5766d8e636c1
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: burst
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: burst
      uid: 5fedf56d-2948-56e2-acfe-e2a06c822d44
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'burst-worker-0.burst.ml.svc slots=1

      burst-worker-1.burst.ml.svc slots=1

      '
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: Workload
  metadata:
    name: mpijob-burst-3fa1c
    uid: e0a0b090-4194-5e85-9d7f-0876fc63d631
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      kueue.x-k8s.io/job-uid: 5fedf56d-2948-56e2-acfe-e2a06c822d44
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: burst
      uid: 5fedf56d-2948-56e2-acfe-e2a06c822d44
      controller: true
      blockOwnerDeletion: true
  spec:
    queueName: team-gpus
    active: true
  status:
    conditions:
    - type: QuotaReserved
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:02Z'
      reason: QuotaReserved
      message: Quota reserved in ClusterQueue shared-gpus
    admissionChecks:
    - name: provision
      state: Pending
      message: Waiting for resources. Currently there are not enough resources available
        to fulfill the request.
      lastTransitionTime: '2026-07-08T10:00:03Z'
