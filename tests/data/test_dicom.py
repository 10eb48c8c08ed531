"""DICOM files show what a viewer would, and give away nothing of the patient but a number."""

import io

import numpy as np
import pytest
from PIL import Image
from pydicom import Dataset, FileMetaDataset, config, uid
from pydicom.encaps import encapsulate

from secondlook.data.catalogue import catalogue
from secondlook.data.decoding import read_image
from secondlook.data.loading import read_set
from secondlook.data.reading import read_images, size_of
from secondlook.errors import InputError

STEPS = np.uint16([[0, 924, 1024, 1124, 3000]]).repeat(8, 0).repeat(8, 1)
WINDOW = {"RescaleSlope": 1, "RescaleIntercept": -1024, "WindowCenter": 0, "WindowWidth": 400}


def scan(pixels=STEPS, colours="MONOCHROME2", kind=uid.CTImageStorage, **fields):
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.SOPClassUID, dataset.SOPInstanceUID = kind, "1.2.3"
    if pixels is not None:
        dataset.set_pixel_data(pixels, colours, 8 * pixels.itemsize, generate_instance_uid=False)
    dataset.update(fields)
    return dataset


def save(path, dataset):
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
    return path


def steps(path):
    return read_image(path)[0, ::8, 0].tolist()


@pytest.mark.parametrize(
    ("dataset", "shown"),
    [
        (scan(**WINDOW), [0, 64, 128, 192, 255]),
        (scan(colours="MONOCHROME1", **WINDOW), [255, 191, 127, 63, 0]),
        (scan(STEPS // 2, **WINDOW | {"RescaleSlope": 2}), [0, 64, 128, 192, 255]),
        (
            scan(np.int16(STEPS) - 1024, WindowCenter=[0, 9], WindowWidth=[400, 9]),
            [0, 64, 128, 192, 255],
        ),
        (scan(np.stack([STEPS, 0 * STEPS]), **WINDOW), [0, 64, 128, 192, 255]),
        (scan(), [0, 58, 64, 70, 187]),
        (scan(WindowCenter=None, WindowWidth=None), [0, 58, 64, 70, 187]),
        (scan(np.uint8(STEPS // 300), RescaleSlope=1, RescaleIntercept=0), [0, 3, 3, 3, 10]),
    ],
    ids=["window", "inverted", "slope", "two windows", "frames", "none", "empty", "8 bits"],
)
def test_rescaling_window_and_inversion(tmp_path, dataset, shown):
    assert steps(path := save(tmp_path / "scan.DCM", dataset)) == shown
    assert size_of(path) == (40, 8)


def test_a_curve_in_place_of_a_window(tmp_path):
    curve = Dataset()
    curve.add_new("LUTDescriptor", "US", [4, 0, 8])
    curve.add_new("LUTData", "US", [0, 100, 200, 255])
    dataset = scan(STEPS // 1000, VOILUTSequence=[curve])
    assert steps(save(tmp_path / "scan.dcm", dataset)) == [0, 0, 100, 100, 255]


def test_colour_and_compression(tmp_path):
    rgb = np.random.default_rng(0).integers(256, size=(2, 8, 9, 3), dtype=np.uint8)
    (dataset := scan(rgb, "RGB")).compress(uid.RLELossless)
    assert np.array_equal(read_image(save(tmp_path / "film.dicom", dataset)), rgb[0])


def test_a_jpeg_inside_is_shown_in_its_colours(tmp_path):
    red = np.full((16, 16, 3), (200, 30, 30), np.uint8)
    Image.fromarray(red).save(jpeg := io.BytesIO(), "JPEG")
    dataset = scan(red, "RGB", PhotometricInterpretation="YBR_FULL_422")
    dataset.PixelData = encapsulate([jpeg.getvalue()])
    dataset.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
    assert np.allclose(read_image(save(tmp_path / "photo.dcm", dataset)), red, atol=3)


def test_scans_with_no_window_share_a_scale(tmp_path, cache):
    for name, pixels in {"a": STEPS // 4, "b": STEPS}.items():
        save(tmp_path / "set" / name / "1.dcm", scan(pixels))
    assert read_set(catalogue(tmp_path / "set"), 40).images[:, 20, -1, 0].tolist() == [47, 187]


def test_only_images_are_listed_whatever_their_names(tmp_path):
    for name in ("IM0001", "1.2.840.7", "x.dcm"):
        save(tmp_path / name, scan())
    save(tmp_path / "DICOMDIR", scan(None, kind=uid.MediaStorageDirectoryStorage))
    save(tmp_path / "report.dcm", scan(None, kind=uid.BasicTextSRStorage))
    save(tmp_path / "dose.dcm", scan(kind=uid.RTDoseStorage))
    (tmp_path / "LICENSE").write_text("CC BY")
    found = catalogue(tmp_path)
    assert found.files.tolist() == ["1.2.840.7", "IM0001", "x.dcm"]
    assert "DICOMDIR, LICENSE, dose.dcm, report.dcm" in found.notes[0]
    assert read_images(found.paths.tolist(), 8).any()


def test_headers_give_patients(tmp_path):
    headers = [
        *({"PatientID": "X1", "StudyInstanceUID": study} for study in ("1.1", "1.2")),
        *({"PatientID": "", "PatientName": "Doe^Jo"} for _ in range(2)),
        *({"PatientID": "Anonymous", "StudyInstanceUID": study} for study in ("1.3", "1.3", "1.4")),
        {},
    ]
    for number, fields in enumerate(headers):
        save(tmp_path / f"{number}.dcm", scan(**fields))
    found = catalogue(tmp_path)
    assert found.patients.tolist() == [0, 0, 1, 1, 2, 2, 3, 4]
    assert found.patients_from == ("DICOM headers",)


def test_a_folder_named_by_its_patient_is_no_class(tmp_path):
    for patient in ("X1", "X2"):
        for view in ("axial", "coronal"):
            save(tmp_path / patient / view / "1.dcm", scan(PatientID=patient))
    found = catalogue(tmp_path)
    assert (found.classes, found.patients.tolist()) == (("axial", "coronal"), [0, 0, 1, 1])


def test_a_numbered_class_is_not_taken_for_a_numbered_patient(tmp_path):
    for patient in range(4):
        save(tmp_path / f"{patient % 2}/{patient}.dcm", scan(PatientID=str(patient)))
    assert catalogue(tmp_path).classes == ("0", "1")


@pytest.mark.filterwarnings("error")
def test_nothing_personal_is_kept_or_shown(tmp_path, cache, caplog):
    with config.disable_value_validation():
        personal = {"PatientID": 20 * "secret", "PatientName": "Secret^Jo", "StudyDate": "secret"}
        save(tmp_path / "set/1.dcm", scan(**personal))
        save(tmp_path / "set/2.dcm", scan(StudyInstanceUID="secret"))
    found = catalogue(tmp_path / "set")
    shown = f"{found} {read_set(found, 8)} {caplog.text}".encode()
    kept = b"".join(path.read_bytes() for path in cache.rglob("*") if path.is_file())
    assert kept
    assert b"secret" not in (shown + kept).lower()


def test_bad_files_are_named_with_their_cause(tmp_path):
    packed = scan(PatientName="Secret^Jo", PixelData=encapsulate([b"junk"]))
    packed.file_meta.TransferSyntaxUID = uid.JPEGLosslessSV1
    save(tmp_path / "1.dcm", packed)
    whole = save(tmp_path / "2.dcm", scan()).read_bytes()
    for name, length in {"2.dcm": -100, "3.dcm": 300, "4.dcm": 0}.items():
        (tmp_path / name).write_bytes(whole[:length])
    causes = r"1\.dcm \(.*JPEG Lossless.*pip install.*2\.dcm \(damaged.*3\.dcm \(dam.*4\.dcm \(dam"
    with pytest.raises(InputError, match=causes) as raised:
        read_set(catalogue(tmp_path), 8)
    assert "Secret" not in str(raised.value)


def test_real_scans(real_data):
    found = catalogue(real_data / "dicom")
    assert (len(found), len(set(found.patients)), found.classes) == (12, 4, ("axial", "coronal"))
    assert read_images(found.paths.tolist(), 64).std((1, 2, 3)).min() > 30
