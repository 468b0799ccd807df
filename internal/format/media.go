package format

import (
	"fmt"
	"mime"
	"strings"

	"github.com/rowdock/rowdock/internal/record"
)

// mediaTypes are those that name a format. The empty one leaves it to the settings and the content.
var mediaTypes = map[string]Name{
	"application/json": JSON, "text/json": JSON,
	"application/x-ndjson": JSONLines, "application/ndjson": JSONLines, "application/jsonl": JSONLines,
	"application/x-jsonlines": JSONLines, "application/jsonlines": JSONLines,
	"text/csv": CSV, "application/csv": CSV, "text/tab-separated-values": TSV,
	"application/xml": XML, "text/xml": XML,
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": XLSX,
	"application/vnd.apache.parquet":                                    Parquet, "application/x-parquet": Parquet,
	"": "", "text/plain": "", "application/octet-stream": "", "application/gzip": "", "application/vnd.ms-excel": "",
	"application/x-www-form-urlencoded": "", // what curl says unless told otherwise
}

// OfMediaType reads a Content-Type.
func OfMediaType(contentType string) (name Name, encoding string, err error) {
	name, known := mediaTypes[contentType]
	if known {
		return name, "", nil
	}
	media, params, _ := mime.ParseMediaType(contentType)
	if plus := strings.LastIndexByte(media, '+'); plus >= 0 {
		media = "application/" + media[plus+1:]
	}
	if name, known = mediaTypes[media]; !known || media == "" {
		return "", "", fmt.Errorf("%s is no format that Rowdock reads; some are application/json, application/x-ndjson, text/csv and application/xml",
			record.Quote([]byte(contentType)))
	}
	if e, err := Encoding(params["charset"]); err != nil {
		return "", "", err
	} else if e != nil {
		encoding = params["charset"]
	}
	return name, encoding, nil
}
