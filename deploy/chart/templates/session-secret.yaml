{{- if and (include "rankwatch.sessionSecret" .) (not .Values.auth.sessionSecret.name) -}}
{{- $key := .Values.auth.sessionSecret.key -}}
{{- $earlier := lookup "v1" "Secret" .Release.Namespace (include "rankwatch.name" .) -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "rankwatch.metadata" . | nindent 2 }}
data:
  {{ $key }}: {{ dig "data" $key (randAlphaNum 48 | b64enc) $earlier | quote }}
{{- end }}
