// Package codec turns stored bytes into text, and text into stored bytes.
package codec
