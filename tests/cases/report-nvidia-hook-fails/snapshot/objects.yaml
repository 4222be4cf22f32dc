apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: hook
    uid: 1f9f160c-42ed-5ffb-a85a-2d0dff62f92c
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
              image: registry.example.com/ml/hook:2.1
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
              image: registry.example.com/ml/hook:2.1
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
  status:
    startTime: '2026-07-08T10:00:00Z'
    conditions:
    - type: Created
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobCreated
      message: MPIJob ml/hook is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: hook-config
    uid: c644ab6b-b20d-5a89-9618-6fd019b7fb7b
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: hook
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: hook
      uid: 1f9f160c-42ed-5ffb-a85a-2d0dff62f92c
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'hook-worker-0.hook.ml.svc slots=1

      hook-worker-1.hook.ml.svc slots=1

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: hook-worker-0
    uid: ce82f4d6-8994-51cd-bf1f-ae6ccf86f473
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: hook
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: hook
      uid: 1f9f160c-42ed-5ffb-a85a-2d0dff62f92c
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/hook:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: hook-worker-0
    subdomain: hook
    nodeName: gpu-1
  status:
    phase: Failed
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
      lastTransitionTime: '2026-07-08T10:00:03Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/hook:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 128
          reason: StartError
          startedAt: '2026-07-08T10:00:03Z'
          finishedAt: '2026-07-08T10:00:03Z'
          message: 'failed to create containerd task: failed to create shim task:
            OCI runtime create failed: runc create failed: unable to start container
            process: error during container init: error running hook #0: error running
            hook: exit status 1, stdout: , stderr: nvidia-container-cli: initialization
            error: nvml error: driver/library version mismatch: unknown'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: hook-worker-1
    uid: d1f0b2ef-e36a-5a92-aa8b-6fec2a064f01
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: hook
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: hook
      uid: 1f9f160c-42ed-5ffb-a85a-2d0dff62f92c
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/hook:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: hook-worker-1
    subdomain: hook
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
      image: registry.example.com/ml/hook:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
