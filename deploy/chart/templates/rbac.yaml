{{- /* One role and its binding. With no namespace they are cluster-wide. */ -}}
{{- define "rankwatch.grant" }}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- $name := printf "%s:%s" (include "rankwatch.sharedName" .root) .purpose }}
{{- range $binding := list false true }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}{{ if $binding }}Binding{{ end }}
metadata:
  name: {{ $name }}
  {{- with $.namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels:
    {{- include "rankwatch.labels" $.root | nindent 4 }}
{{- if $binding }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "rankwatch.serviceAccount" $.root }}
    namespace: {{ $.root.Release.Namespace | quote }}
{{- else }}
rules:
  {{- include (printf "rankwatch.rules.%s" $.purpose) $.root | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}

{{- if .Values.rbac.create }}
{{- $watched := .Values.namespaces | default (list "") }}
{{- range $watched }}
{{- include "rankwatch.grant" (dict "root" $ "purpose" "jobs" "namespace" .) }}
{{- end }}
{{- if .Values.rbac.readCluster }}
{{- include "rankwatch.grant" (dict "root" . "purpose" "cluster") }}
{{- end }}
{{- if ne .Values.auth.mode "none" }}
{{- include "rankwatch.grant" (dict "root" . "purpose" "reviews") }}
{{- end }}
{{- if .Values.probe.enabled }}
{{- range .Values.probe.namespaces | default .Values.namespaces }}
{{- include "rankwatch.grant" (dict "root" $ "purpose" "probe" "namespace" .) }}
{{- end }}
{{- end }}
{{- if .Values.postgres.urlSecret.name }}
{{- include "rankwatch.grant" (dict "root" . "purpose" "lease" "namespace" .Release.Namespace) }}
{{- end }}
{{- end }}
