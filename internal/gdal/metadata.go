package gdal

// #include <gdal.h>
import "C"

import (
	"strings"
	"unsafe"
)

// Metadata is a list of KEY=VALUE items.
type Metadata []string

// Get returns the value of key, in any letter case, or "".
func (m Metadata) Get(key string) string {
	for _, item := range m {
		if len(item) > len(key) && item[len(key)] == '=' && strings.EqualFold(item[:len(key)], key) {
			return item[len(key)+1:]
		}
	}
	return ""
}

// object is what datasets, bands and drivers have in common.
type object struct {
	handle unsafe.Pointer
	config Config
}

func (o object) major() C.GDALMajorObjectH { return C.GDALMajorObjectH(o.handle) }

// Description returns a band's description or a driver's short name.
func (o object) Description() string { return C.GoString(C.GDALGetDescription(o.major())) }

// Metadata returns the items of a domain; "" is the default one.
func (o object) Metadata(domain string) (m Metadata) {
	o.config.listen(func() { m = goStrings(unsafe.Pointer(C.GDALGetMetadata(o.major(), cString(domain)))) })
	return m
}

// metadataItem returns one item of a domain, or "". Some items can only be had this way.
func (o object) metadataItem(domain, key string) (value string) {
	o.config.listen(func() { value = C.GoString(C.GDALGetMetadataItem(o.major(), cString(key), cString(domain))) })
	return value
}

// AddMetadata sets items of a domain and leaves its others.
func (o object) AddMetadata(domain string, items ...string) error {
	return o.config.call(func() bool {
		for _, item := range items {
			key, value, _ := strings.Cut(item, "=")
			if C.GDALSetMetadataItem(o.major(), cString(key), cString(value), cString(domain)) != C.CE_None {
				return false
			}
		}
		return true
	})
}
