{{- $postgres := .Values.postgres.urlSecret.name -}}
{{- $files := include "rankwatch.files" . -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "rankwatch.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  strategy:
    {{- if $postgres }}
    type: RollingUpdate
    # Spelt out, so that Helm removes them on a return to SQLite: Recreate refuses the defaults left behind.
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else }}
    # A SQLite file has one writer, so the old pod must end before the next one starts.
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "rankwatch.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "rankwatch.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- if or $files .Values.podAnnotations }}
      annotations:
        {{- with $files }}
        checksum/files: {{ . | sha256sum | quote }}
        {{- end }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "rankwatch.serviceAccount" . }}
      # A Service named rankwatch would otherwise set RANKWATCH_PORT=tcp://…, which is one of the settings.
      enableServiceLinks: false
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: rankwatch
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [rankwatch]
          args:
            {{- prepend .Values.extraArgs "serve" | toYaml | nindent 12 }}
          env:
            {{- include "rankwatch.environment" . | trim | nindent 12 }}
          {{- with .Values.notifications.secretName }}
          envFrom:
            - secretRef:
                name: {{ . | quote }}
          {{- end }}
          ports:
            - name: http
              containerPort: 8080
          # A backup and a migration come before the port opens, and a large history makes them slow.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 450
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            {{- if $files }}
            - {name: files, mountPath: /etc/rankwatch, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
        {{- with .Values.extraContainers }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumes:
        - name: data
          {{- if and .Values.persistence.enabled (not $postgres) }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "rankwatch.name" .) }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - name: tmp
          emptyDir: {}
        {{- if $files }}
        - name: files
          configMap:
            name: {{ include "rankwatch.name" . }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- range $field, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
