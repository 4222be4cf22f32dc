apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: policy
    uid: d6f8cbd6-736d-5117-81e8-d8f154b84e27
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
              image: registry.example.com/ml/policy:2.1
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
              image: registry.example.com/ml/policy:2.1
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
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: policy-config
    uid: f3ff45ed-dabf-5e10-8912-12c838ad6603
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: policy
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: policy
      uid: d6f8cbd6-736d-5117-81e8-d8f154b84e27
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'policy-worker-0.policy.ml.svc slots=1

      policy-worker-1.policy.ml.svc slots=1

      '
- apiVersion: v1
  kind: Event
  metadata:
    name: policy.18c0000000000000
    uid: a0cc3b54-b8e3-52b1-aa19-c1eecd8bff78
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
  involvedObject:
    apiVersion: kubeflow.org/v2beta1
    kind: MPIJob
    name: policy
    uid: d6f8cbd6-736d-5117-81e8-d8f154b84e27
    namespace: ml
  type: Warning
  reason: MPIJobFailed
  message: 'worker pod created failed: admission webhook "validation.gatekeeper.sh"
    denied the request: [allowed-repos] container <worker> has an invalid image repo
    <registry.example.com/ml/policy:2.1>, allowed repos are ["harbor.example.com/"]'
  source:
    component: mpi-job-controller
  firstTimestamp: '2026-07-08T10:00:01Z'
  lastTimestamp: '2026-07-08T10:09:50Z'
  count: 18
